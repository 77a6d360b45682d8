package io.jshmem.consensus.host;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Moves one PE from segment to segment, and removes the names of the older ones. A PE maps only one
 * segment, so a paused PE keeps only one alive, however far the log advances.
 */
final class SegmentChain {
  private final SegmentStore store;
  private final int pes;
  private final int me;
  private final long readerId;
  private @Nullable Segment current;

  SegmentChain(SegmentStore store, int pes, int me, long readerId) {
    this.store = store;
    this.pes = pes;
    this.me = me;
    this.readerId = readerId;
  }

  @Nullable Segment current() {
    return current;
  }

  /** Makes a segment the current one, which must be part of the log. */
  void enter(Segment next) throws IOException {
    release();
    current = next;
    // Attach first, so that a PE which finds the older names gone can tell that this one won.
    next.attach(me, readerId);
    SegmentName name = next.name();
    unlinkAll(
        other ->
            other.log() == name.log()
                && other.generation() <= name.generation()
                && other.id() != name.id());
  }

  /**
   * Moves from a sealed segment to its successor, or else to the newest. False if none has a name.
   */
  boolean advance(Segment sealed) throws IOException {
    SegmentName name = sealed.successor();
    Optional<Segment> successor = Segment.open(store, name, pes);
    if (successor.isPresent()) {
      enter(successor.get());
      return true;
    }
    return enterNewest(
        found -> found.name().log() == name.log() && found.name().generation() > name.generation());
  }

  /** Enters the newest named segment that fits, and returns whether there is one. */
  boolean enterNewest(Predicate<Segment> fits) throws IOException {
    List<SegmentName> names =
        store.list().stream()
            .sorted(Comparator.comparingLong(SegmentName::generation).reversed())
            .toList();
    for (SegmentName name : names) {
      Segment found = Segment.open(store, name, pes).orElse(null);
      if (found == null) {
        continue;
      }
      // A segment that no PE has attached may be a successor that loses the race for the seal.
      if (found.isAttachedByAny() && fits.test(found)) {
        enter(found);
        store.setRequested(false);
        return true;
      }
      found.close();
    }
    return false;
  }

  void unlinkAll(Predicate<SegmentName> test) throws IOException {
    for (SegmentName name : store.list()) {
      if (test.test(name)) {
        store.unlink(name);
      }
    }
  }

  void release() {
    if (current != null) {
      current.close();
      current = null;
    }
  }
}
