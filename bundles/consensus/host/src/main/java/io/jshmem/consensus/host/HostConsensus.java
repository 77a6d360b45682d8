package io.jshmem.consensus.host;

import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Consensus;
import io.jshmem.spi.ConsensusComponent.Context;
import io.jshmem.spi.Job;
import io.jshmem.spi.StateMachine;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The log as a chain of {@linkplain Segment segments} in shared memory, with no leader and no lock.
 * A PE that finds a segment full creates a successor, which begins with a snapshot.
 *
 * <p>A segment keeps its file name only until every member has mapped it, so a killed job seldom
 * leaves a file behind. If a named segment is needed again, because a PE joins or the file was
 * removed too early, any running PE rolls the log over into a new segment.
 */
final class HostConsensus implements Consensus {
  static final long SEGMENT_ROOM = 1 << 20;

  private static final int ENTRIES_PER_POLL = 1024;
  private static final long NAME_CHECK_NANOS = Duration.ofMillis(100).toNanos();
  private static final long RETRY_NANOS = Duration.ofMillis(20).toNanos();

  private final Context context;
  private final Job job;
  private final SegmentStore store;
  private final LongSupplier clock;
  private final long id = randomId();
  private final SegmentChain chain;

  /** The commands that wait for the next segment. */
  private final Queue<byte[]> pending = new ArrayDeque<>();

  private List<String> contacts;
  private @Nullable StateMachine machine;
  private long applied;
  private long losses;
  private long nameCheckAt;
  private long retryAt;
  private boolean hasWarned;

  HostConsensus(Context context, SegmentStore store, LongSupplier clock, List<String> contacts) {
    this.context = context;
    this.job = context.job();
    this.store = store;
    this.clock = clock;
    this.contacts = contacts;
    this.chain = new SegmentChain(store, job.size(), job.pe(), id);
    this.retryAt = clock.getAsLong();
    this.nameCheckAt = retryAt;
  }

  /** Opens the log for one of the job's initial members. PE 0 creates the first segment. */
  static HostConsensus create(Context context, SegmentStore store, LongSupplier clock)
      throws IOException {
    HostConsensus node = new HostConsensus(context, store, clock, List.of());
    if (node.job.pe() == 0) {
      SegmentName first = new SegmentName(node.id, 0, node.id);
      node.chain.enter(Segment.create(store, first, node.job.size(), 0, new byte[0], SEGMENT_ROOM));
    }
    return node;
  }

  @Override
  public String address() {
    return Long.toHexString(id);
  }

  @Override
  public void start(StateMachine machine) {
    this.machine = machine;
    applied = machine.index();
    if (contacts.isEmpty()) {
      contacts = machine.members().stream().map(StateMachine.Member::address).toList();
    }
    if (chain.current() != null) {
      try {
        // The job has started, so these files are left from a killed job of the same name.
        chain.unlinkAll(name -> name.log() != id);
        store.setRequested(false);
      } catch (IOException e) {
        warn(e);
      }
    }
  }

  @Override
  public void propose(byte[] command) {
    Segment segment = chain.current();
    if (segment == null || !pending.isEmpty() || !segment.append(command)) {
      pending.add(command);
    }
    context.wake();
  }

  @Override
  public boolean poll() {
    Segment segment = chain.current();
    boolean worked = segment != null && apply(segment);
    long now = clock.getAsLong();
    if ((segment != null && segment.hasUnread()) || now - retryAt < 0) {
      return worked;
    }
    try {
      if (segment == null || segment.isSealed()) {
        return moveOn(segment, now) || worked;
      }
      if (appendPending(segment)) {
        return true;
      }
      if (!pending.isEmpty() || (now - nameCheckAt >= 0 && lacksName(segment, now))) {
        rollOver(segment);
        return true;
      }
    } catch (IOException e) {
      warn(e);
      backOff(now);
    }
    return worked;
  }

  /** Counts how often proposals were dropped, for example for lack of room. */
  @Override
  public long leaderChanges() {
    return losses;
  }

  @Override
  public boolean handOver() {
    Segment segment = chain.current();
    try {
      return segment == null || !isAwaited(segment) || store.exists(segment.name());
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public void close() {
    try {
      store.setRequested(false); // A PE that still needs the name will ask for it again.
      unlinkUnneeded();
    } catch (IOException e) {
      job.log(System.Logger.Level.WARNING, "cannot remove the job's log: " + e);
    } finally {
      chain.release();
    }
  }

  private boolean apply(Segment segment) {
    long before = applied;
    if (applied < segment.baseIndex()) {
      machine().restore(segment.snapshot());
      applied = segment.baseIndex();
    }
    for (int left = ENTRIES_PER_POLL; left > 0; left--) {
      byte[] command = segment.read();
      if (command == null) {
        break;
      }
      machine().apply(++applied, command);
    }
    return applied != before;
  }

  private boolean appendPending(Segment segment) {
    int before = pending.size();
    while (!pending.isEmpty() && segment.append(pending.element())) {
      pending.remove();
    }
    return pending.size() < before;
  }

  /** Enters the successor of a sealed segment, or this PE's first segment. */
  private boolean moveOn(@Nullable Segment sealed, long now) throws IOException {
    if (sealed != null && sealed.hasUnread()) {
      return true; // Appended just before the seal.
    }
    if (sealed == null ? chain.enterNewest(this::isOfThisJob) : chain.advance(sealed)) {
      hasWarned = false;
      return true;
    }
    store.setRequested(true);
    backOff(now);
    return false;
  }

  private boolean isOfThisJob(Segment segment) {
    return (segment.hasSnapshot() || applied >= 0)
        && contacts.stream().anyMatch(contact -> segment.mentions(idOf(contact)));
  }

  /** Removes the segment's name once nobody needs it, and returns whether a new one is needed. */
  private boolean lacksName(Segment segment, long now) throws IOException {
    nameCheckAt = now + NAME_CHECK_NANOS;
    boolean isNamed = store.exists(segment.name());
    if (store.isRequested()) {
      return !isNamed || !segment.hasSnapshot();
    }
    if (isAwaited(segment)) {
      return !isNamed;
    }
    if (isNamed) {
      store.unlink(segment.name());
    }
    return false;
  }

  private boolean isAwaited(Segment segment) {
    return machine().members().stream()
        .anyMatch(member -> !segment.isAttached(member.pe(), idOf(member.address())));
  }

  private void rollOver(Segment segment) throws IOException {
    byte[] snapshot = machine().snapshot();
    byte[] first = pending.peek();
    // At least as much room as the snapshot takes, so that snapshots cost O(1) per appended
    // byte.
    long room =
        Math.max(SEGMENT_ROOM, snapshot.length) + (first == null ? 0 : Segment.bytesFor(first));
    SegmentName name = segment.name().successor(randomId());
    Segment next = Segment.create(store, name, job.size(), applied, snapshot, room);
    machine().members().forEach(member -> next.expect(member.pe(), idOf(member.address())));
    if (first != null) {
      next.append(first); // Before other PEs' commands can fill the segment.
    }
    if (segment.seal(next)) {
      pending.poll();
      hasWarned = false;
      chain.enter(next);
    } else {
      // Another PE got in first. Stop appends, or busy writers could outdate every snapshot.
      segment.refuseAppends();
      next.close();
      store.unlink(name);
    }
  }

  private void unlinkUnneeded() throws IOException {
    Segment read = chain.current();
    // PEs that closed earlier may have left a segment that only this PE still needs.
    if (read == null && applied >= 0 && machine != null) {
      chain.enterNewest(this::isOfThisJob);
    }
    Segment last = chain.current();
    while (last != null && last.isSealed() && chain.advance(last)) {
      last = chain.current();
    }
    if (last == null) {
      return;
    }
    long log = last.name().log();
    boolean knowsMembers = machine != null && applied >= last.baseIndex();
    if (machine == null
        || (knowsMembers && machine.members().stream().allMatch(m -> idOf(m.address()) == id))) {
      // This also removes the successors that killed PEs have left unfinished.
      chain.unlinkAll(name -> name.log() == log);
    } else if (knowsMembers ? !isAwaited(last) : !last.expectsAny()) {
      store.unlink(last.name());
    }
  }

  /**
   * Waits before the next attempt. It drops the pending commands, as their callers repeat them and
   * the queue would otherwise grow without limit.
   */
  private void backOff(long now) {
    retryAt = now + RETRY_NANOS;
    if (!pending.isEmpty()) {
      pending.clear();
      losses++;
    }
  }

  private void warn(IOException cause) {
    if (!hasWarned) {
      job.log(
          System.Logger.Level.WARNING, "cannot extend the job's log, and keeps trying: " + cause);
    }
    hasWarned = true;
  }

  private StateMachine machine() {
    return requireNonNull(machine, "the log has not been started");
  }

  private static long idOf(String address) {
    return Long.parseLong(address, 16);
  }

  private static long randomId() {
    return ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
  }
}
