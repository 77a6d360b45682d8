package io.jshmem.scoll.basic;

import java.lang.foreign.MemorySegment;
import java.util.function.BinaryOperator;

/**
 * One reduction of values whose sizes nobody knows in advance. They are combined up a binomial
 * tree, which keeps the members' order, and the result is broadcast.
 */
final class ValueReduction implements Runnable {
  private final Subteam team;
  private final BulkAlgorithms algorithms;
  private final BinaryOperator<byte[]> operation;
  private byte[] value;

  ValueReduction(
      Subteam team, BulkAlgorithms algorithms, byte[] value, BinaryOperator<byte[]> operation) {
    this.team = team;
    this.algorithms = algorithms;
    this.value = value;
    this.operation = operation;
  }

  @Override
  public void run() {
    int[] length = new int[1];
    int distance = 1;
    for (; distance < team.size && (team.rank & distance) == 0; distance *= 2) {
      if (team.rank + distance < team.size) {
        team.receive(team.rank + distance, MemorySegment.ofArray(length));
        byte[] later = new byte[length[0]];
        team.receive(team.rank + distance, MemorySegment.ofArray(later));
        value = operation.apply(value, later);
      }
    }
    length[0] = value.length;
    if (team.rank > 0) {
      team.send(team.rank - distance, MemorySegment.ofArray(length));
      team.send(team.rank - distance, MemorySegment.ofArray(value));
    }
    algorithms.broadcast(0, MemorySegment.ofArray(length));
    value = team.rank == 0 ? value : new byte[length[0]];
    algorithms.broadcast(0, MemorySegment.ofArray(value));
  }

  byte[] result() {
    return value;
  }
}
