package io.jshmem.testkit;

import io.jshmem.ShmemException;
import io.jshmem.spi.Group;
import io.jshmem.spi.Pe;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/** One member's view of a team. A call is described by its number. */
final class InMemoryGroup implements Group {
  private final Pe pe;
  private final int rank;
  private final int[] members;
  private final long[] offsets;
  private final int[] contexts;
  private final IntUnaryOperator hostOfPe;

  InMemoryGroup(
      Pe pe, int rank, int[] members, long[] offsets, int[] contexts, IntUnaryOperator hostOfPe) {
    this.hostOfPe = hostOfPe;
    this.pe = pe;
    this.rank = rank;
    this.members = members;
    this.offsets = offsets;
    this.contexts = contexts;
  }

  @Override
  public Pe pe() {
    return pe;
  }

  @Override
  public int size() {
    return members.length;
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int worldPe(int member) {
    return members[member];
  }

  @Override
  public int host(int member) {
    return hostOfPe.applyAsInt(members[member]);
  }

  @Override
  public long offset(int member) {
    return offsets[member];
  }

  @Override
  public int context(int member) {
    return contexts[member];
  }

  @Override
  public String name() {
    return "the team " + Arrays.toString(members);
  }

  @Override
  public void requireIntact() {
    for (int member : members) {
      if (pe.isGone(member) && !pe.hasLeft(member)) {
        throw pe.gone(member, name());
      }
    }
  }

  @Override
  public String describe(long call) {
    return "call " + call + " on " + name();
  }

  @Override
  public ShmemException mismatch(
      int member, long call, long count, int other, long otherCall, long otherCount) {
    return new ShmemException(
        made(member, call, count) + ", but " + made(other, otherCall, otherCount));
  }

  private static String made(int member, long call, long count) {
    return "member " + member + " made call " + call + " with count " + count;
  }
}
