package io.jshmem.runtime.heap;

import java.lang.foreign.MemorySegment;

/** Copies between segments. */
final class Copies {
  private Copies() {}

  static void copy(
      MemorySegment source, long sourceOffset, MemorySegment into, long intoOffset, long bytes) {
    MemorySegment.copy(source, sourceOffset, into, intoOffset, bytes);
  }
}
