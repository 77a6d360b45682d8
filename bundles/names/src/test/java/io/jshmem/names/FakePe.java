package io.jshmem.names;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.HeapExhaustedException;
import io.jshmem.ShmemException;
import io.jshmem.control.Command;
import io.jshmem.control.JobState;
import io.jshmem.control.MemberId;
import io.jshmem.control.Proposer;
import io.jshmem.control.TestEntries;
import io.jshmem.spi.Allocator;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** A PE whose named part is a long for each granule, and whose effects wait in a queue. */
final class FakePe implements NameEffects, Proposer {
  static final long GARBAGE = -1;

  final MemberId id;
  final NameTable table = new NameTable(FakeJob.NAMED_BYTES);
  final NameDriver driver;
  final long[] memory = new long[(int) (FakeJob.NAMED_BYTES / Allocator.GRANULE)];
  final Map<String, Entry> shown = new TreeMap<>();
  final List<Changes.Change> journal = new ArrayList<>();
  final Map<Long, Home> homes = new HashMap<>();
  final Set<String> retired = new HashSet<>();
  final Set<String> inUse = new HashSet<>();
  long version;
  long forcedVersion;
  int zeroings;
  boolean isPaused;
  boolean isWorkerPaused;
  boolean isFolderFull;
  boolean isJournalFull;
  boolean failsAfterTrial;

  private final FakeJob job;
  private final JobState state = new JobState(table, FakeJob.NO_OBJECTS);
  private final Queue<Runnable> work = new ArrayDeque<>();
  private final Map<Long, CompletableFuture<byte[]>> requests = new TreeMap<>();
  private long sequence;
  private boolean isWoken;

  FakePe(FakeJob job, MemberId id) {
    this.job = job;
    this.id = id;
    this.driver = new NameDriver(table, id.pe(), FakeJob.LOCK_BYTES, this, this);
    Arrays.fill(memory, GARBAGE);
    state.restore(job.state.snapshot());
  }

  /** Takes one step, and returns whether there was any. An odd PE only ever gets snapshots. */
  boolean step(long now) {
    if (isPaused) {
      return false;
    }
    boolean isBehind = state.index() < job.state.index();
    if (isBehind && id.pe() % 2 == 1) {
      state.restore(job.state.snapshot());
    } else if (isBehind) {
      state.apply(state.index() + 1, job.log.get((int) state.index()));
    }
    TestEntries.replies(state, id.pe())
        .forEach(
            (key, reply) ->
                Optional.ofNullable(requests.remove(key)).ifPresent(f -> f.complete(reply)));
    isWoken = false;
    driver.follow(state, now);
    Runnable task = isWorkerPaused ? null : work.poll();
    Optional.ofNullable(task).ifPresent(Runnable::run);
    return isBehind || isWoken || task != null;
  }

  byte[] snapshot() {
    return state.snapshot();
  }

  long[] partOf(Entry entry) {
    return Arrays.copyOfRange(memory, first(entry), end(entry));
  }

  void fill(Entry entry, long value) {
    Arrays.fill(memory, first(entry), end(entry), value);
  }

  /** Does what the runtime does when it joins. */
  void recover(RecoveryPlan plan, long newVersion) {
    for (Entry entry : plan.view().entries()) {
      shown.put(entry.name(), entry);
      if (!plan.keeps(entry)) {
        fill(entry, 0);
      }
    }
    version = newVersion;
    var _ = driver.start(newVersion);
  }

  @Override
  public void submit(Command command) {
    isWoken = true;
    job.append(TestEntries.of(id, ++sequence, command));
  }

  @Override
  public CompletableFuture<byte[]> request(Command command) {
    submit(command);
    return requests.computeIfAbsent(sequence, _ -> new CompletableFuture<>());
  }

  @Override
  public void wake() {
    isWoken = true;
  }

  @Override
  public boolean hasMapped(int pe) {
    return job.hostOf(pe).equals(job.hostOf(id.pe()));
  }

  @Override
  public void setHome(long serial, Home home) {
    homes.put(serial, home);
  }

  @Override
  public CompletableFuture<?> apply(Changes changes) {
    return later(
        () -> {
          refuseIf(isJournalFull || failsAfterTrial);
          for (Changes.Change change : changes.list()) {
            journal.add(change);
            if (change.isRemoval()) {
              assertThat(shown.remove(change.entry().name())).isEqualTo(change.entry());
            } else {
              assertThat(shown.put(change.entry().name(), change.entry())).isNull();
            }
          }
          version = changes.version();
        });
  }

  @Override
  public CompletableFuture<?> tryJournal(Entry entry) {
    return later(() -> refuseIf(isJournalFull));
  }

  @Override
  public CompletableFuture<?> forceJournal() {
    return later(() -> forcedVersion = version);
  }

  @Override
  public CompletableFuture<?> zero(Entry entry, List<Integer> pes) {
    return later(
        () -> {
          zeroings++;
          for (int pe : pes) {
            if (job.pe(pe).isFolderFull) {
              throw new HeapExhaustedException("full on PE " + pe);
            }
            job.pe(pe).fill(entry, 0);
          }
        });
  }

  @Override
  public CompletableFuture<?> discard(Entry entry) {
    return later(() -> fill(entry, GARBAGE));
  }

  @Override
  public CompletableFuture<?> retire(Entry entry) {
    return later(
        () -> {
          if (inUse.contains(entry.name())) {
            throw new IllegalStateException("in use on PE " + id.pe());
          }
          retired.add(entry.name());
        });
  }

  @Override
  public CompletableFuture<?> finishRemoval(Entry entry, boolean isRemoved) {
    return later(() -> retired.remove(entry.name()));
  }

  @Override
  public CompletableFuture<?> reset(Entry array) {
    return later(() -> fill(array, 0));
  }

  @Override
  public CompletableFuture<?> force() {
    return forceJournal();
  }

  @Override
  public CompletableFuture<?> afterForce() {
    return later(() -> {});
  }

  private void refuseIf(boolean isFull) {
    if (isFull) {
      throw new ShmemException("PE " + id.pe() + " cannot record");
    }
  }

  /** A failed assertion ends the test, and is not taken for the effect's failure. */
  private CompletableFuture<Boolean> later(Runnable task) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    work.add(
        () -> {
          try {
            task.run();
            done.complete(true);
          } catch (ShmemException | IllegalStateException e) {
            done.completeExceptionally(e);
          }
        });
    return done;
  }

  private static int first(Entry entry) {
    return (int) (entry.offset() / Allocator.GRANULE);
  }

  private static int end(Entry entry) {
    return first(entry) + (int) (entry.footprint(FakeJob.LOCK_BYTES) / Allocator.GRANULE);
  }
}
