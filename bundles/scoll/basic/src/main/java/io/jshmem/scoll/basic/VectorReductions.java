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
  private final Subteam team;
  private MemorySegment scratch = MemorySegment.ofArray(new byte[0]);

  VectorReductions(Subteam team) {
    this.rank = team.rank;
    this.size = team.size;
    this.team = team;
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
        team.exchangeAndCombine(
            right,
            share(step == 0 ? mine : result, rank - step, combiner),
            left,
            combiner,
            share(mine, rank - step - 1, combiner),
            share(result, rank - step - 1, combiner));
      }
      for (int step = 0; step < size - 1; step++) {
        team.exchange(
            right,
            share(result, rank + 1 - step, combiner),
            left,
            share(result, rank - step, combiner));
      }
    }
  }

  /**
   * Reduces up a binomial tree whose members are numbered from the root on. Only the root uses the
   * destination, which may be its source.
   */
  void reduceTo(int root, Combiner combiner, MemorySegment source, MemorySegment into) {
    int place = Math.floorMod(rank - root, size);
    for (long start = 0; start < source.byteSize(); start += PIECE_BYTES) {
      MemorySegment sum = pieceAt(source, start);
      int distance = 1;
      for (; distance < size && (place & distance) == 0; distance *= 2) {
        if (place + distance < size) {
          int child = (rank + distance) % size;
          MemorySegment next = place == 0 ? pieceAt(into, start) : scratch(sum.byteSize());
          team.exchangeAndCombine(child, MemorySegment.NULL, child, combiner, sum, next);
          sum = next;
        }
      }
      if (place > 0) {
        team.send(Math.floorMod(rank - distance, size), sum);
      } else if (size == 1) {
        pieceAt(into, start).copyFrom(sum);
      }
    }
  }

  /** Passes each block around the ring, so that it ends at its owner with every member's share. */
  void reduceScatter(Combiner combiner, MemorySegment source, MemorySegment into) {
    long block = into.byteSize();
    for (long start = 0; start < block; start += PIECE_BYTES) {
      MemorySegment result = pieceAt(into, start);
      long bytes = result.byteSize();
      MemorySegment sum = source.asSlice(Math.floorMod(rank - 1, size) * block + start, bytes);
      for (int step = 2; step <= size; step++) {
        MemorySegment partial = scratch(bytes);
        team.exchange((rank + 1) % size, sum, (rank + size - 1) % size, partial);
        combiner.combine(
            partial,
            source.asSlice(Math.floorMod(rank - step, size) * block + start, bytes),
            result);
        sum = result;
      }
      if (size == 1) {
        result.copyFrom(sum);
      }
    }
  }

  /** Hillis and Steele's inclusive scan, in place and in log N steps. */
  void scan(Combiner combiner, MemorySegment data) {
    for (long start = 0; start < data.byteSize(); start += PIECE_BYTES) {
      MemorySegment piece = pieceAt(data, start);
      MemorySegment earlier = scratch(piece.byteSize());
      for (int distance = 1; distance < size; distance *= 2) {
        if (shift(distance, piece, earlier)) {
          combiner.combine(earlier, piece, piece);
        }
      }
    }
  }

  /** Moves the results of an inclusive scan up by one member. */
  void makeExclusive(Combiner combiner, MemorySegment data) {
    for (long start = 0; start < data.byteSize(); start += PIECE_BYTES) {
      MemorySegment piece = pieceAt(data, start);
      MemorySegment earlier = scratch(piece.byteSize());
      if (shift(1, piece, earlier)) {
        piece.copyFrom(earlier);
      } else {
        combiner.fillIdentity(piece);
      }
    }
  }

  private static MemorySegment pieceAt(MemorySegment data, long start) {
    return data.asSlice(start, Math.min(PIECE_BYTES, data.byteSize() - start));
  }

  /**
   * Sends to rank + distance and receives from rank - distance, where those exist. Returns whether
   * it received.
   */
  private boolean shift(int distance, MemorySegment data, MemorySegment into) {
    boolean sends = rank + distance < size;
    boolean receives = rank >= distance;
    team.exchange(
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
