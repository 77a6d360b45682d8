package io.jshmem.scoll.basic;

import io.jshmem.spi.Combiner;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Some members of a team, numbered from 0, among which an algorithm runs. */
final class Subteam {
  final int size;

  /** This PE's number among them, or -1. */
  final int rank;

  private final int[] members;
  private final ChunkedExchange chunks;

  Subteam(int[] members, int self, ChunkedExchange chunks) {
    this.members = members;
    this.chunks = chunks;
    this.size = members.length;
    this.rank = Math.max(-1, Arrays.binarySearch(members, self));
  }

  void send(int to, MemorySegment data) {
    exchange(to, data, to, MemorySegment.NULL);
  }

  void receive(int from, MemorySegment into) {
    exchange(from, MemorySegment.NULL, from, into);
  }

  /** See {@link ChunkedExchange#exchange}. */
  void exchange(int to, MemorySegment data, int from, MemorySegment into) {
    chunks.exchange(members[to], data, members[from], into);
  }

  /** Like {@link #exchange}, but the destination gets what arrives combined with the operand. */
  void exchangeAndCombine(
      int to,
      MemorySegment data,
      int from,
      Combiner combiner,
      MemorySegment operand,
      MemorySegment into) {
    chunks.exchange(members[to], data, members[from], into, combiner, operand);
  }
}
