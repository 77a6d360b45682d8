package io.jshmem.consensus.host;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The named pieces of memory that a job's PEs share. Memory that a PE has mapped outlasts its name.
 * Anybody may remove a name at any time.
 */
interface SegmentStore {
  /** Returns new memory, all zero. No access to it fails for lack of room. */
  MemorySegment create(SegmentName name, long bytes, Arena arena) throws IOException;

  /** Maps a segment, which is shorter than its full size while its creator is still writing it. */
  Optional<MemorySegment> open(SegmentName name, Arena arena) throws IOException;

  boolean exists(SegmentName name) throws IOException;

  List<SegmentName> list() throws IOException;

  void unlink(SegmentName name) throws IOException;

  /** Returns the snapshots, finished or not, with their sizes. */
  Map<SnapshotName, Long> snapshots() throws IOException;

  /** Creates an empty snapshot, which will get about so many bytes. */
  void create(SnapshotName name, long bytes) throws IOException;

  /** Fails if the snapshot has lost its name. */
  void append(SnapshotName name, byte[] bytes) throws IOException;

  void rename(SnapshotName from, SnapshotName to) throws IOException;

  /** Fails if the snapshot has lost its name. */
  byte[] read(SnapshotName name, long offset, int length) throws IOException;

  void unlink(SnapshotName name) throws IOException;

  /** Removes some segments, and the snapshots that lead to them. */
  default void unlinkAll(Predicate<SegmentName> test) throws IOException {
    for (SnapshotName name : snapshots().keySet()) {
      if (test.test(name.segment())) {
        unlink(name);
      }
    }
    for (SegmentName name : list()) {
      if (test.test(name)) {
        unlink(name);
      }
    }
  }

  /** Returns how many more bytes of segments fit. */
  long room();

  /** Sets or clears the flag by which a PE asks for a snapshot, and for all that follows it. */
  void setRequested(boolean requested) throws IOException;

  boolean isRequested();
}
