package io.jshmem.scoll.basic;

import java.lang.foreign.MemorySegment;
import java.util.function.IntFunction;

/** The collectives that move data without combining it. */
record DataMovement(int rank, int size, Subteam team) {
  /** Up to this block size, it pays to send each block up to log N times in order to save steps. */
  private static final long SMALL_BLOCK_BYTES = 512;

  DataMovement(Subteam team) {
    this(team.rank, team.size, team);
  }

  /** Sends the data down a binomial tree. */
  void broadcast(int root, MemorySegment data) {
    int relative = member(rank - root);
    for (int distance = 1; distance < size; distance *= 2) {
      if (relative < distance && relative + distance < size) {
        team.send(member(rank + distance), data);
      } else if (relative >= distance && relative < 2 * distance) {
        team.receive(member(rank - distance), data);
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
      team.exchange(
          to, run(data, bounds, rank, rank + pieces), from, run(data, bounds, from, from + pieces));
      team.exchange(
          to,
          run(data, bounds, 0, rank + pieces - size),
          from,
          run(data, bounds, 0, from + pieces - size));
    }
  }

  void allToAll(MemorySegment source, MemorySegment into) {
    long bytes = source.byteSize() / size;
    if (bytes <= SMALL_BLOCK_BYTES) {
      allToAllBruck(source, into, bytes);
      return;
    }
    pairwise(to -> block(source, to, bytes), from -> block(into, from, bytes));
  }

  /** Sends each member its part directly. An empty part costs nothing. */
  void pairwise(IntFunction<MemorySegment> outgoing, IntFunction<MemorySegment> incoming) {
    for (int distance = 1; distance < size; distance++) {
      int to = member(rank + distance);
      int from = member(rank - distance);
      team.exchange(to, outgoing.apply(to), from, incoming.apply(from));
    }
    incoming.apply(rank).copyFrom(outgoing.apply(rank));
  }

  /** Bruck's all-to-all: a block that must go k members up takes one hop for each bit of k. */
  private void allToAllBruck(MemorySegment source, MemorySegment into, long bytes) {
    MemorySegment byDistance = MemorySegment.ofArray(new byte[(int) source.byteSize()]);
    MemorySegment outgoing = MemorySegment.ofArray(new byte[(int) (size / 2 * bytes)]);
    MemorySegment incoming = MemorySegment.ofArray(new byte[(int) outgoing.byteSize()]);
    for (int distance = 0; distance < size; distance++) {
      block(byDistance, distance, bytes).copyFrom(block(source, member(rank + distance), bytes));
    }
    for (int hop = 1; hop < size; hop *= 2) {
      int count = 0;
      for (int distance = hop; distance < size; distance = (distance + 1) | hop) {
        block(outgoing, count++, bytes).copyFrom(block(byDistance, distance, bytes));
      }
      team.exchange(
          member(rank + hop),
          outgoing.asSlice(0, count * bytes),
          member(rank - hop),
          incoming.asSlice(0, count * bytes));
      count = 0;
      for (int distance = hop; distance < size; distance = (distance + 1) | hop) {
        block(byDistance, distance, bytes).copyFrom(block(incoming, count++, bytes));
      }
    }
    for (int distance = 0; distance < size; distance++) {
      block(into, member(rank - distance), bytes).copyFrom(block(byDistance, distance, bytes));
    }
  }

  /**
   * Returns the pieces from {@code first} up to {@code end}, or up to the last if that is sooner.
   */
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
