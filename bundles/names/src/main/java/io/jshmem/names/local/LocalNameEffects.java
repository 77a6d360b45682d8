package io.jshmem.names.local;

import static java.util.Objects.requireNonNull;

import io.jshmem.control.driver.JobLog;
import io.jshmem.control.driver.SerialWorker;
import io.jshmem.names.Changes;
import io.jshmem.names.Entry;
import io.jshmem.names.Home;
import io.jshmem.names.NameDriver;
import io.jshmem.names.NameEffects;
import io.jshmem.runtime.heap.NamedHandle;
import io.jshmem.runtime.lock.LockHome;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.route.Routes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Does on this PE what the {@link NameDriver} asks for. The journal, the memory and the handles
 * each have a worker, so that a slow disk, a large array or a put to a paused PE does not delay the
 * other two. Thread-safe.
 */
final class LocalNameEffects implements NameEffects, AutoCloseable {
  private static final Duration LONGEST_STOP = Duration.ofSeconds(10);

  /** A lock's home, which each acquisition reads. */
  private static final class CurrentHome implements LockHome {
    volatile Placement placement;

    CurrentHome(Placement placement) {
      this.placement = placement;
    }

    @Override
    public Placement current() {
      return placement;
    }
  }

  final @Nullable StoreWriter writer;

  private final LocalPe pe;
  private final Routes routes;
  private final JobLog log;
  private final NamedSpace space;
  private final long lockBytes;
  private final NameReplica replica;
  private final SerialWorker journal;
  private final SerialWorker memory;
  private final SerialWorker handles;
  private final Map<Long, CurrentHome> homes = new ConcurrentHashMap<>();
  private final Map<Long, NamedHandle> retired = new ConcurrentHashMap<>();
  private volatile boolean isGone;
  private volatile boolean closed;

  LocalNameEffects(
      LocalPe pe,
      Routes routes,
      JobLog log,
      NamedSpace space,
      long lockBytes,
      NameReplica replica,
      @Nullable StoreWriter writer) {
    this.pe = pe;
    this.routes = routes;
    this.log = log;
    this.space = space;
    this.lockBytes = lockBytes;
    this.replica = replica;
    this.writer = writer;
    this.journal = new SerialWorker("jshmem-names" + pe.job().pe());
    this.memory = new SerialWorker("jshmem-pages" + pe.job().pe());
    this.handles = new SerialWorker("jshmem-handles" + pe.job().pe());
  }

  /** Returns the home of a lock that is in the replica. */
  LockHome homeOf(Entry lock) {
    return requireNonNull(homes.get(lock.serial()));
  }

  /** Runs a task on the journal's thread, where no interrupt can close a file channel. */
  CompletableFuture<?> onJournalThread(Runnable task) {
    return run(journal, task);
  }

  /** Stops writing to any named part: once this PE is gone, the others reuse ranges without it. */
  void stopWriting() {
    isGone = true;
    space.stop();
    memory.close(LONGEST_STOP);
  }

  @Override
  public void wake() {
    log.wake();
  }

  @Override
  public boolean hasMapped(int other) {
    return space.hasMapped(other);
  }

  @Override
  public void setHome(long serial, Home home) {
    LockHome.Placement placement =
        new LockHome.Placement(home.member().pe(), home.member().incarnation(), home.epoch());
    CurrentHome current = homes.computeIfAbsent(serial, _ -> new CurrentHome(placement));
    if (!current.placement.equals(placement)) {
      current.placement = placement;
      pe.waits().recheckAll();
    }
  }

  @Override
  public CompletableFuture<?> apply(Changes changes) {
    return run(
        journal,
        () -> {
          for (Changes.Change change : changes.list()) {
            if (change.version() > replica.version()) {
              ifStored(files -> files.record(change, changes.absences()));
              replica.apply(change);
            }
          }
          ifStored(files -> files.advanceTo(changes.version(), replica));
        });
  }

  @Override
  public CompletableFuture<?> tryJournal(Entry entry) {
    return write(files -> files.tryRecord(entry));
  }

  @Override
  public CompletableFuture<?> forceJournal() {
    return write(StoreWriter::forceJournal);
  }

  @Override
  public CompletableFuture<?> zero(Entry entry, List<Integer> pes) {
    return run(
        memory,
        () -> space.zero(pes, entry.offset(), entry.bytes(lockBytes), ObjectTitles.of(entry)));
  }

  @Override
  public CompletableFuture<?> discard(Entry entry) {
    return run(
        memory,
        () -> {
          if (!isGone) {
            space.discard(entry.offset(), entry.footprint(lockBytes));
          }
        });
  }

  @Override
  public CompletableFuture<?> retire(Entry entry) {
    return run(handles, () -> replica.hide(entry).ifPresent(handle -> retire(entry, handle)));
  }

  @Override
  public CompletableFuture<?> finishRemoval(Entry entry, boolean isRemoved) {
    return run(
        handles,
        () -> {
          Optional.ofNullable(retired.remove(entry.serial()))
              .ifPresent(handle -> handle.endRemoval(isRemoved));
          replica.unhide(entry);
          if (isRemoved) {
            homes.remove(entry.serial());
          }
        });
  }

  @Override
  public CompletableFuture<?> reset(Entry array) {
    return run(memory, () -> space.reset(array.offset(), array.bytes(0), ObjectTitles.of(array)))
        .thenCompose(_ -> write(files -> files.recordReset(array)));
  }

  @Override
  public CompletableFuture<?> force() {
    return write(StoreWriter::force);
  }

  @Override
  public CompletableFuture<?> afterForce() {
    return write(StoreWriter::recordPeerClocks);
  }

  /** Waits for what is under way, and refuses all else. */
  @Override
  public void close() {
    closed = true;
    stopWriting();
    journal.close(LONGEST_STOP);
    handles.close(LONGEST_STOP);
  }

  private void retire(Entry entry, NamedHandle handle) {
    if (!handle.tryBeginRemoval()) {
      replica.unhide(entry);
      throw new IllegalStateException(
          "cannot remove "
              + ObjectTitles.of(entry)
              + ": "
              + (entry.isLock()
                  ? "a thread holds it or waits for it"
                  : "I/O still uses its segment")
              + " on PE "
              + pe.job().pe());
    }
    retired.put(entry.serial(), handle);
    // Otherwise a put that is still on its way could land in the next object at this offset.
    routes.quiet();
  }

  private CompletableFuture<Boolean> write(Consumer<StoreWriter> step) {
    return run(journal, () -> ifStored(step));
  }

  private void ifStored(Consumer<StoreWriter> step) {
    if (writer != null) {
      step.accept(writer);
    }
  }

  /**
   * Once this PE is closing, the result never completes. A failure would veto the change for the
   * whole job, which can instead go on once this PE is out.
   */
  private CompletableFuture<Boolean> run(SerialWorker worker, Runnable task) {
    CompletableFuture<Boolean> never = new CompletableFuture<>();
    return closed
        ? never
        : worker
            .execute(task)
            .exceptionallyCompose(e -> closed ? never : CompletableFuture.failedFuture(e));
  }
}
