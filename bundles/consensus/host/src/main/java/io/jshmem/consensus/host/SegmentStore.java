package io.jshmem.consensus.host;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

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

  /** Sets or clears the flag by which a PE that has no segment asks for a named one. */
  void setRequested(boolean requested) throws IOException;

  boolean isRequested();
}
