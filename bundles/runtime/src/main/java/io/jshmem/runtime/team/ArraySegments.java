package io.jshmem.runtime.team;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Wraps ranges of arrays as segments. It caches those of a few small arrays, so that a program
 * which reuses its buffers allocates nothing. Thread-safe without a lock, as entries are immutable.
 */
final class ArraySegments {
  /** The cache does not keep larger arrays alive. */
  private static final long LARGEST_BYTES = 64 * 1024;

  private record Entry(Object array, int offset, int count, MemorySegment segment) {}

  private final @Nullable Entry[] recent = new Entry[64];

  <A> MemorySegment of(
      A array, int length, int offset, int count, Function<A, MemorySegment> whole) {
    int slot = (System.identityHashCode(array) + offset + 7 * count) & (recent.length - 2);
    for (int way = slot; way < slot + 2; way++) {
      Entry entry = recent[way];
      if (entry != null
          && entry.array.equals(array)
          && entry.offset == offset
          && entry.count == count) {
        return entry.segment;
      }
    }
    Objects.checkFromIndexSize(offset, count, length);
    MemorySegment all = whole.apply(array);
    long width = all.byteSize() / Math.max(1, length);
    MemorySegment segment = all.asSlice(offset * width, count * width);
    if (all.byteSize() <= LARGEST_BYTES) {
      recent[slot + 1] = recent[slot];
      recent[slot] = new Entry(array, offset, count, segment);
    }
    return segment;
  }
}
