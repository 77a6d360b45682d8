package io.jshmem.scoll.basic;

import java.lang.foreign.MemorySegment;

/** The collectives that move data without combining it. */
final class Movements {
  /** Up to this block size, saving steps is worth sending each block log N times. */
  private static final long SMALL_BLOCK_BYTES = 512;

  private final int rank;
  private final int size;
  private final Pipe pipe;

  Movements(int rank, int size, Pipe pipe) {
    this.rank = rank;
    this.size = size;
    this.pipe = pipe;
  }

  /** Down a binomial tree. */
  void broadcast(int root, MemorySegment data) {
    int place = member(rank - root);
    for (int distance = 1; distance < size; distance *= 2) {
      if (place < distance && place + distance < size) {
        pipe.send(member(rank + distance), data);
      } else if (place >= distance && place < 2 * distance) {
        pipe.receive(member(rank - distance), data);
      }
    }
  }

  /**
   * Bruck's all-gather: each member has a run of pieces that starts with its own, and doubles it in
   * each step. A run may wrap around the end of the data, so it travels in two parts.
   */
  void collect(long[] bounds, MemorySegment data) {
    for (int distance = 1; distance < size; distance *= 2) {
      int pieces = Math.min(distance, size - distance);
      int to = member(rank - distance);
      int from = member(rank + distance);
      pipe.exchange(
          to, run(data, bounds, rank, rank + pieces), from, run(data, bounds, from, from + pieces));
      pipe.exchange(
          to,
          run(data, bounds, 0, rank + pieces - size),
          from,
          run(data, bounds, 0, from + pieces - size));
    }
  }

  void allToAll(MemorySegment source, MemorySegment into) {
    long bytes = source.byteSize() / size;
    if (bytes <= SMALL_BLOCK_BYTES) {
      forward(source, into, bytes);
      return;
    }
    block(into, rank, bytes).copyFrom(block(source, rank, bytes));
    for (int distance = 1; distance < size; distance++) {
      int to = member(rank + distance);
      int from = member(rank - distance);
      pipe.exchange(to, block(source, to, bytes), from, block(into, from, bytes));
    }
  }

  /** Bruck's all-to-all: a block that must go k members up takes one hop for each bit of k. */
  private void forward(MemorySegment source, MemorySegment into, long bytes) {
    MemorySegment byTrip = MemorySegment.ofArray(new byte[(int) source.byteSize()]);
    MemorySegment outgoing = MemorySegment.ofArray(new byte[(int) (size / 2 * bytes)]);
    MemorySegment incoming = MemorySegment.ofArray(new byte[(int) outgoing.byteSize()]);
    for (int trip = 0; trip < size; trip++) {
      block(byTrip, trip, bytes).copyFrom(block(source, member(rank + trip), bytes));
    }
    for (int hop = 1; hop < size; hop *= 2) {
      int count = 0;
      for (int trip = hop; trip < size; trip = (trip + 1) | hop) {
        block(outgoing, count++, bytes).copyFrom(block(byTrip, trip, bytes));
      }
      pipe.exchange(
          member(rank + hop),
          outgoing.asSlice(0, count * bytes),
          member(rank - hop),
          incoming.asSlice(0, count * bytes));
      count = 0;
      for (int trip = hop; trip < size; trip = (trip + 1) | hop) {
        block(byTrip, trip, bytes).copyFrom(block(incoming, count++, bytes));
      }
    }
    for (int trip = 0; trip < size; trip++) {
      block(into, member(rank - trip), bytes).copyFrom(block(byTrip, trip, bytes));
    }
  }

  /** Returns the pieces from one up to another, as far as they exist. */
  private MemorySegment run(MemorySegment data, long[] bounds, int first, int end) {
    return data.asSlice(bounds[first], bounds[Math.clamp(end, first, size)] - bounds[first]);
  }

  private static MemorySegment block(MemorySegment data, int index, long bytes) {
    return data.asSlice(index * bytes, bytes);
  }

  private int member(int number) {
    return Math.floorMod(number, size);
  }
}
