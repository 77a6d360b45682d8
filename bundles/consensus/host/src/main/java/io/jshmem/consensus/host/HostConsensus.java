package io.jshmem.consensus.host;

import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Consensus;
import io.jshmem.spi.ConsensusComponent.Context;
import io.jshmem.spi.Job;
import io.jshmem.spi.StateMachine;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The log as a chain of {@linkplain Segment segments} in shared memory, with no leader and no lock.
 * A PE that finds a segment full creates a successor. One that joins, or finds the successor gone,
 * starts from a snapshot. {@link Retention} keeps and removes the files.
 */
final class HostConsensus implements Consensus {
  static final long SEGMENT_ROOM = 1 << 20;

  private static final int ENTRIES_PER_POLL = 1024;
  private static final long CHECK_NANOS = Duration.ofMillis(100).toNanos();
  private static final int SEGMENTS_PER_CHECK = 4;
  private static final long RETRY_NANOS = Duration.ofMillis(20).toNanos();

  private final Context context;
  private final Job job;
  private final SegmentStore store;
  private final LongSupplier clock;
  private final long id = randomId();

  /** The commands that wait for the next segment. */
  private final Queue<byte[]> pending = new ArrayDeque<>();

  private List<String> contacts;
  private @Nullable StateMachine machine;
  private @Nullable Retention retention;
  private @Nullable Segment current;
  private @Nullable SnapshotReader reader;
  private long applied;
  private long losses;
  private long requestedRead;
  private long completedRead;
  private long checkAt;
  private long retryAt;
  private boolean hasRequested;
  private boolean hasDraft;
  private boolean hasWarned;
  private Optional<String> problem = Optional.empty();

  HostConsensus(Context context, SegmentStore store, LongSupplier clock, List<String> contacts) {
    this.context = context;
    this.job = context.job();
    this.store = store;
    this.clock = clock;
    this.contacts = contacts;
    this.retryAt = clock.getAsLong();
    this.checkAt = retryAt;
  }

  /** Opens the log for one of the job's initial members. PE 0 creates the first segment. */
  static HostConsensus create(Context context, SegmentStore store, LongSupplier clock)
      throws IOException {
    HostConsensus node = new HostConsensus(context, store, clock, List.of());
    if (node.job.pe() == 0) {
      SegmentName first = new SegmentName(node.id, 0, node.id);
      node.enter(Segment.create(store, first, node.job.size(), 0, SEGMENT_ROOM));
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
    retention = new Retention(store, machine, id);
    applied = machine.index();
    if (contacts.isEmpty()) {
      contacts = machine.members().stream().map(StateMachine.Member::address).toList();
    }
    if (current != null) {
      try {
        // The job has started, so these files are left from a killed job of the same name.
        store.unlinkAll(name -> name.log() != id);
        store.setRequested(false);
      } catch (IOException e) {
        warn(e);
      }
    }
  }

  @Override
  public void propose(byte[] command) {
    if (current == null || !pending.isEmpty() || !current.append(command)) {
      pending.add(command);
    }
    context.wake();
  }

  @Override
  public void catchUp() {
    var _ = apply();
  }

  @Override
  public boolean poll() {
    boolean worked = apply();
    Segment segment = current;
    long now = clock.getAsLong();
    boolean isBehind = segment != null && segment.hasUnread();
    if (isBehind) {
      context.wake();
    }
    if (now - retryAt < 0) {
      return worked;
    }
    try {
      if (!isBehind && (segment == null || segment.isSealed())) {
        return wakeIf(moveOn(segment, now)) || worked;
      }
      return wakeIf(maintain(requireNonNull(segment), now)) || worked;
    } catch (IOException e) {
      warn(e);
      if (!pending.isEmpty()) {
        problem = Optional.of("the job's log cannot be extended: " + e.getMessage());
      }
      backOff(now);
    }
    return worked;
  }

  @Override
  public long requestRead() {
    return ++requestedRead;
  }

  @Override
  public long completedRead() {
    return completedRead;
  }

  /** Counts only within the present segment. */
  @Override
  public OptionalLong lag() {
    return current == null ? OptionalLong.empty() : OptionalLong.of(current.countUnread());
  }

  @Override
  public Optional<String> problem() {
    return problem;
  }

  /** Counts how often proposals were dropped, for example for lack of room. */
  @Override
  public long leaderChanges() {
    return losses;
  }

  @Override
  public boolean isRestoring() {
    return reader != null || hasDraft;
  }

  @Override
  public boolean handOver() {
    try {
      return current == null || retention().isReachable(current);
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public void close() {
    stopReading();
    try (var _ = retention) {
      store.setRequested(false); // A PE that still needs the files will ask for them again.
      unlinkUnneeded();
    } catch (IOException e) {
      job.log(System.Logger.Level.WARNING, "cannot remove the job's log: " + e);
    } finally {
      Optional.ofNullable(current).ifPresent(Segment::close);
      current = null;
    }
  }

  private boolean apply() {
    Segment segment = current;
    if (segment == null) {
      return false;
    }
    long before = applied;
    for (int left = ENTRIES_PER_POLL; left > 0; left--) {
      if (segment.isAtEndOfLog()) {
        completedRead = requestedRead;
        break;
      }
      byte[] command = segment.read();
      if (command == null) {
        break;
      }
      machine().apply(++applied, command);
    }
    return applied != before;
  }

  private boolean wakeIf(boolean hasMoreWork) {
    if (hasMoreWork) {
      context.wake();
    }
    return hasMoreWork;
  }

  /** Does the work of a PE that can read on, and returns whether there was any. */
  private boolean maintain(Segment segment, long now) throws IOException {
    boolean hadPending = !pending.isEmpty();
    while (!pending.isEmpty() && segment.append(pending.element())) {
      pending.remove();
    }
    boolean needsSuccessor = !pending.isEmpty();
    if (now - checkAt >= 0) {
      checkAt = now + CHECK_NANOS;
      updateRequest();
      needsSuccessor |= !retention().check(segment, now);
    }
    if (needsSuccessor && !segment.hasUnread()) {
      rollOver(segment);
      return true;
    }
    return retention().write(segment) || hadPending;
  }

  /** The members keep no segment for a PE that has not joined yet, unless it asks. */
  private void updateRequest() throws IOException {
    if (hasRequested) {
      hasRequested =
          machine().members().stream().noneMatch(member -> member.address().equals(address()));
      store.setRequested(hasRequested);
    }
  }

  /** Goes on after a sealed segment, or at the start, and returns whether it has got further. */
  private boolean moveOn(@Nullable Segment sealed, long now) throws IOException {
    if (sealed != null && sealed.hasUnread()) {
      return true; // Appended just before the seal.
    }
    Optional<Segment> next = Optional.empty();
    if (reader == null) {
      next =
          sealed != null
              ? open(sealed.successor())
              : applied == 0 ? find(name -> name.generation() == 0) : next;
    }
    if (next.isEmpty()) {
      hasRequested = true;
      store.setRequested(true);
      next = restore(sealed);
    }
    next.ifPresent(this::enter);
    if (next.isEmpty() && reader == null) {
      backOff(now);
      return false;
    }
    return true;
  }

  private Optional<Segment> restore(@Nullable Segment sealed) throws IOException {
    SnapshotReader present = reader != null ? reader : findSnapshot(sealed);
    reader = present;
    try {
      Optional<Segment> next = present == null ? Optional.empty() : present.read();
      if (next.isPresent()) {
        applied = machine().index();
        stopReading();
      }
      return next;
    } catch (NoSuchFileException replaced) {
      stopReading();
      return Optional.empty();
    }
  }

  /** Removes those from which the log does not go on, so that the members write another. */
  private @Nullable SnapshotReader findSnapshot(@Nullable Segment sealed) throws IOException {
    Map<SnapshotName, Long> snapshots = store.snapshots();
    hasDraft = snapshots.keySet().stream().anyMatch(SnapshotName::isDraft);
    for (SnapshotName name :
        snapshots.keySet().stream()
            .filter(any -> !any.isDraft())
            .sorted(Comparator.comparingLong(SnapshotName::index).reversed())
            .toList()) {
      boolean isBeforeGap =
          sealed != null
              && name.segment().log() == sealed.name().log()
              && name.segment().generation() <= sealed.name().generation();
      Segment segment = isBeforeGap ? null : open(name.segment()).orElse(null);
      if (segment == null) {
        store.unlink(name);
      } else if (isOfThisJob(segment)) {
        return new SnapshotReader(
            store, name, requireNonNull(snapshots.get(name)), segment, machine());
      } else {
        segment.close();
      }
    }
    return null;
  }

  private void stopReading() {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }

  private void enter(Segment next) {
    if (current != null) {
      retention().release(current);
    }
    current = next;
    next.attach(job.pe(), id);
    hasWarned = false;
    problem = Optional.empty();
    if (hasRequested || next.name().generation() % SEGMENTS_PER_CHECK == 0) {
      checkAt = clock.getAsLong();
    }
  }

  private Optional<Segment> open(SegmentName name) throws IOException {
    return Segment.open(store, name, job.size());
  }

  /** Returns the newest segment of this job that has a fitting name. */
  private Optional<Segment> find(Predicate<SegmentName> fits) throws IOException {
    for (SegmentName name :
        store.list().stream()
            .filter(fits)
            .sorted(Comparator.comparingLong(SegmentName::generation).reversed())
            .toList()) {
      Optional<Segment> found = open(name);
      // A segment that no PE has attached may be a successor that loses the race for the seal.
      if (found.filter(Segment::isAttachedByAny).filter(this::isOfThisJob).isPresent()) {
        return found;
      }
      found.ifPresent(Segment::close);
    }
    return Optional.empty();
  }

  private boolean isOfThisJob(Segment segment) {
    return current != null
        ? segment.name().log() == current.name().log()
        : contacts.stream().anyMatch(segment::mentions);
  }

  private void rollOver(Segment segment) throws IOException {
    byte[] first = pending.peek();
    long room = SEGMENT_ROOM + (first == null ? 0 : Segment.bytesFor(first));
    SegmentName name = segment.name().successor(randomId());
    Segment next = Segment.create(store, name, job.size(), applied, room);
    machine().members().forEach(next::expect);
    if (first != null) {
      next.append(first); // Before other PEs' commands can fill the segment.
    }
    if (segment.seal(next)) {
      pending.poll();
      enter(next);
    } else {
      // Another PE got in first. Stop appends, or busy writers could win every time.
      segment.refuseAppends();
      next.close();
      store.unlink(name);
    }
  }

  /** Goes to the log's end without applying it, and removes the files if all members are there. */
  private void unlinkUnneeded() throws IOException {
    if (current != null || (applied >= 0 && machine != null)) {
      long generation = current == null ? -1 : current.name().generation();
      find(name -> name.generation() > generation).ifPresent(this::enter);
    }
    Segment last = current;
    if (last == null) {
      return;
    }
    boolean isNeeded =
        machine != null
            && (applied >= last.baseIndex()
                ? !machine.members().stream().allMatch(last::isAttached)
                : last.expectsAny());
    boolean isAlone =
        machine == null
            || machine.members().stream().allMatch(any -> any.address().equals(address()));
    if (!isNeeded) {
      // The last PE also removes the successors that killed PEs have left unfinished.
      store.unlinkAll(
          name ->
              name.log() == last.name().log()
                  && (isAlone || name.generation() <= last.name().generation()));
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

  private Retention retention() {
    return requireNonNull(retention);
  }

  private static long randomId() {
    return ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
  }
}
