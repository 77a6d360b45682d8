package io.jshmem.consensus.host;

import io.jshmem.spi.StateMachine;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which files keep their names, and when a snapshot is written. Every PE runs it, so none
 * that is paused or dead holds it up.
 *
 * <p>A segment has a name only until every member has mapped it, so a killed job seldom leaves a
 * file behind. A member that falls behind must be able to go on even if all others die. So its
 * segments stay until they take more room than the state does, and then a snapshot replaces them.
 */
final class Retention implements AutoCloseable {
  /** So many segments stay for a member that lags, however small the state is. */
  static final int LEAST_SEGMENTS = 16;

  /** A draft that has not grown for this long is that of a PE that is paused or dead. */
  private static final long STALL_NANOS = Duration.ofSeconds(1).toNanos();

  private final SegmentStore store;
  private final StateMachine machine;
  private final long id;

  /** An earlier segment, which stays mapped to show when all members have got that far. */
  private @Nullable Segment mark;

  private @Nullable SnapshotWriter writer;
  private Map<SnapshotName, Long> rivals = Map.of();
  private long rivalsChangedAt;

  Retention(SegmentStore store, StateMachine machine, long id) {
    this.store = store;
    this.machine = machine;
    this.id = id;
  }

  /** Takes over a segment that this PE has left. */
  void release(Segment left) {
    if (mark == null) {
      mark = left;
    } else {
      left.close();
    }
  }

  /** Goes on with a snapshot, and returns whether there was one. */
  boolean write(Segment current) throws IOException {
    SnapshotWriter present = writer;
    boolean goesOn = false;
    try {
      goesOn = present != null && present.write(current.name());
    } catch (NoSuchFileException removed) {
      // The next check tells whether it is still needed.
    } finally {
      if (!goesOn) {
        stopWriting();
      }
    }
    return present != null;
  }

  /**
   * Removes what nobody needs, and begins a snapshot if somebody needs one. Returns false if that
   * must wait until the current segment has a successor, because it has no name.
   */
  boolean check(Segment current, long now) throws IOException {
    long log = current.name().log();
    boolean isRequested = store.isRequested();
    if (!isRequested) {
      removePassed(current);
    }
    boolean isAwaited = isAwaited(current);
    if (!isRequested && !isAwaited && mark == null) {
      stopWriting();
      return true;
    }
    List<SegmentName> segments = store.list().stream().filter(any -> any.log() == log).toList();
    Map<SnapshotName, Long> snapshots = new HashMap<>(store.snapshots());
    snapshots.keySet().removeIf(any -> any.segment().log() != log);
    OptionalLong covered = covered(snapshots.keySet(), segments);
    long mostSegments = mostSegments(segments.size());
    if (segments.size() > mostSegments && covered.isPresent()) {
      removeBefore(log, covered.getAsLong());
      segments = segments.stream().filter(any -> any.generation() >= covered.getAsLong()).toList();
    }
    if (mark != null && covered.orElse(-1) > mark.name().generation()) {
      dropMark();
    }
    boolean isTooLong = segments.size() > mostSegments;
    boolean isMissing =
        covered.isEmpty()
            && (isRequested || (isAwaited && !segments.contains(oldest(current).name())));
    if ((!isTooLong && !isMissing) || givesWay(snapshots, now)) {
      stopWriting();
    } else if (writer == null) {
      if (!segments.contains(current.name())) {
        return false;
      }
      if (isTooLong) {
        store.setRequested(false); // The PE that has asked may be dead. If not, it asks again.
      }
      writer = new SnapshotWriter(store, new SnapshotName(current.name(), -1, id), machine);
    }
    return true;
  }

  /** Returns whether every member can get to the current segment without this PE's help. */
  boolean isReachable(Segment current) throws IOException {
    return !isAwaited(current)
        || store.exists(oldest(current).name())
        || covered(store.snapshots().keySet(), store.list()).isPresent();
  }

  @Override
  public void close() throws IOException {
    dropMark();
    stopWriting();
  }

  private void removePassed(Segment current) throws IOException {
    if (!isAwaited(current)) {
      Segment passed = isAwaitedAt(current, current) ? oldest(current) : current;
      // Listing the snapshots costs a look at several folders, which an idle job is spared.
      if (store.exists(passed.name())) {
        removeBefore(passed.name().log(), passed.name().generation() + 1);
      }
      dropMark();
    }
  }

  /** Returns whether some member has not got as far as the oldest segment that is mapped here. */
  private boolean isAwaited(Segment current) {
    return isAwaitedAt(oldest(current), current);
  }

  /** A member may have skipped a segment, by a snapshot or by joining later. */
  private boolean isAwaitedAt(Segment segment, Segment current) {
    return machine.members().stream()
        .anyMatch(member -> !segment.isAttached(member) && !current.isAttached(member));
  }

  private Segment oldest(Segment current) {
    return mark == null ? current : mark;
  }

  private long mostSegments(int present) {
    long wanted = Math.max(LEAST_SEGMENTS, 2 * machine.bytes() / HostConsensus.SEGMENT_ROOM);
    return Math.clamp((store.room() / HostConsensus.SEGMENT_ROOM + present) / 3, 2, wanted);
  }

  /** Returns the generation of the segment that the latest usable snapshot leads to. */
  private static OptionalLong covered(Set<SnapshotName> snapshots, List<SegmentName> segments) {
    return snapshots.stream()
        .filter(any -> !any.isDraft() && segments.contains(any.segment()))
        .mapToLong(any -> any.segment().generation())
        .max();
  }

  /** Returns whether another PE is writing a snapshot. Of two that have begun, one goes on. */
  private boolean givesWay(Map<SnapshotName, Long> snapshots, long now) throws IOException {
    Map<SnapshotName, Long> drafts = new HashMap<>(snapshots);
    drafts
        .keySet()
        .removeIf(
            any -> !any.isDraft() || any.author() == id || (writer != null && any.author() > id));
    if (!drafts.equals(rivals)) {
      rivals = drafts;
      rivalsChangedAt = now;
    } else if (now - rivalsChangedAt > STALL_NANOS) {
      for (SnapshotName stalled : drafts.keySet()) {
        store.unlink(stalled);
      }
      return false;
    }
    return !drafts.isEmpty();
  }

  private void removeBefore(long log, long generation) throws IOException {
    store.unlinkAll(any -> any.log() == log && any.generation() < generation);
  }

  private void dropMark() {
    if (mark != null) {
      mark.close();
      mark = null;
    }
  }

  private void stopWriting() throws IOException {
    try (var _ = writer) {
      writer = null;
    }
  }
}
