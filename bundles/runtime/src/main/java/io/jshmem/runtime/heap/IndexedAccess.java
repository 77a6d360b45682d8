package io.jshmem.runtime.heap;

import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.WordBatch;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Accesses to many single elements of a part, on a route or with an {@code atomic} component that
 * needs calls. It packs them into batches. Values are given as {@code Bits}.
 */
record IndexedAccess(PartView part, Routes routes) {
  private static final int MAX_LONGS = WordBatch.MAX_BYTES / Long.BYTES;

  /** Throws unless the arrays have so many entries, and all those indexes are within a length. */
  static void requireIndexes(long[] indexes, int values, int count, long length) {
    Objects.checkFromIndexSize(0, count, Math.min(indexes.length, values));
    for (int i = 0; i < count; i++) {
      Objects.checkIndex(indexes[i], length);
    }
  }

  long[] load(long[] indexes, int count) {
    long[] words = new long[Math.min(MAX_LONGS - 1, count) + 1];
    long[] loaded = new long[count];
    words[0] = WordBatch.ofLoads(part.allocation.element.width());
    try (var _ = part.allocation.beginCall()) {
      for (int done = 0, size; done < count; done += size) {
        size = Math.min(words.length - 1, count - done);
        for (int i = 0; i < size; i++) {
          words[1 + i] = offset(indexes[done + i]);
        }
        part.peer.endpoint().startLoads(batch(words, 1 + size), slice(loaded, done, size));
      }
      part.peer.quiet();
    }
    return loaded;
  }

  /** Starts atomics, or with no operation stores. */
  void write(
      @Nullable AtomicOperation operation,
      IntToLongFunction indexes,
      IntToLongFunction values,
      int count) {
    long[] words = new long[1 + 2 * Math.min(MAX_LONGS / 2 - 1, count)];
    words[0] = WordBatch.ofWrites(operation, part.allocation.element.width());
    try (var _ = part.allocation.beginCall()) {
      for (int done = 0, size; done < count; done += size) {
        size = Math.min(words.length / 2, count - done);
        for (int i = 0; i < size; i++) {
          words[1 + 2 * i] = offset(indexes.applyAsLong(done + i));
          words[2 + 2 * i] = values.applyAsLong(done + i);
        }
        if (operation == null) {
          part.peer.endpoint().startWrites(batch(words, 1 + 2 * size));
        } else {
          routes.atomics().start(part.peer.pe(), batch(words, 1 + 2 * size));
        }
        part.peer.noteUnconfirmedWrite();
      }
    }
  }

  /** Checks the index again, as another thread may have changed it. */
  private long offset(long index) {
    return part.allocation.offset + part.offset(index, 1);
  }

  private static WordBatch batch(long[] words, int length) {
    return new WordBatch(slice(words, 0, length));
  }

  private static MemorySegment slice(long[] array, long from, long count) {
    return MemorySegment.ofArray(array).asSlice(from * Long.BYTES, count * Long.BYTES);
  }
}
