package io.jshmem.scoll.basic;

import io.jshmem.spi.Combiner;
import java.lang.foreign.MemorySegment;

/**
 * The scans, and the reductions of more data than {@link RecursiveDoubling} carries. The order in
 * which they combine values never depends on timing, so floating-point results repeat.
 */
final class VectorReductions {
  /**
   * Data is taken in pieces of this size, which bounds the scratch memory and keeps it in the
   * cache.
   */
  private static final long PIECE_BYTES = 256 * 1024;

  private final int rank;
  private final int size;
  private final ChunkedExchange chunks;
  private MemorySegment scratch = MemorySegment.ofArray(new byte[0]);

  VectorReductions(int rank, int size, ChunkedExchange chunks) {
    this.rank = rank;
    this.size = size;
    this.chunks = chunks;
  }

  /**
   * A reduce-scatter and then an all-gather, both around the ring. Each member sends 2 (N - 1) / N
   * of the data, which is the least possible, and each element is computed by one member for all.
   */
  void reduce(Combiner combiner, MemorySegment source, MemorySegment into) {
    if (size == 1) {
      into.copyFrom(source);
      return;
    }
    int right = (rank + 1) % size;
    int left = (rank + size - 1) % size;
    for (long start = 0; start < source.byteSize(); start += size * PIECE_BYTES) {
      long bytes = Math.min(size * PIECE_BYTES, source.byteSize() - start);
      MemorySegment mine = source.asSlice(start, bytes);
      MemorySegment result = into.asSlice(start, bytes);
      for (int step = 0; step < size - 1; step++) {
        MemorySegment sum = share(result, rank - step - 1, combiner);
        MemorySegment partial = scratch(sum.byteSize());
        chunks.exchange(
            right, share(step == 0 ? mine : result, rank - step, combiner), left, partial);
        combiner.combine(partial, share(mine, rank - step - 1, combiner), sum);
      }
      for (int step = 0; step < size - 1; step++) {
        chunks.exchange(
            right,
            share(result, rank + 1 - step, combiner),
            left,
            share(result, rank - step, combiner));
      }
    }
  }

  /**
   * Hillis and Steele's scan in log N steps. For the exclusive form, results then move up by one
   * member.
   */
  void scan(Combiner combiner, boolean inclusive, MemorySegment source, MemorySegment into) {
    into.copyFrom(source);
    for (long start = 0; start < into.byteSize(); start += PIECE_BYTES) {
      MemorySegment piece = into.asSlice(start, Math.min(PIECE_BYTES, into.byteSize() - start));
      MemorySegment earlier = scratch(piece.byteSize());
      for (int distance = 1; distance < size; distance *= 2) {
        if (shift(distance, piece, earlier)) {
          combiner.combine(earlier, piece, piece);
        }
      }
      if (!inclusive) {
        if (shift(1, piece, earlier)) {
          piece.copyFrom(earlier);
        } else {
          combiner.fillIdentity(piece);
        }
      }
    }
  }

  /**
   * Sends to rank + distance and receives from rank - distance, where those exist. Returns whether
   * it received.
   */
  private boolean shift(int distance, MemorySegment data, MemorySegment into) {
    boolean sends = rank + distance < size;
    boolean receives = rank >= distance;
    chunks.exchange(
        sends ? rank + distance : rank,
        sends ? data : MemorySegment.NULL,
        receives ? rank - distance : rank,
        receives ? into : MemorySegment.NULL);
    return receives;
  }

  private MemorySegment share(MemorySegment data, int member, Combiner combiner) {
    long elements = data.byteSize() / combiner.width();
    int index = Math.floorMod(member, size);
    long start = elements * index / size;
    long end = elements * (index + 1) / size;
    return data.asSlice(start * combiner.width(), (end - start) * combiner.width());
  }

  private MemorySegment scratch(long bytes) {
    if (scratch.byteSize() < bytes) {
      scratch = MemorySegment.ofArray(new byte[(int) bytes]);
    }
    return scratch.asSlice(0, bytes);
  }
}
