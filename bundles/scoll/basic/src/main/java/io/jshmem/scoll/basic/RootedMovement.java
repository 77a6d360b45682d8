package io.jshmem.scoll.basic;

import java.lang.foreign.MemorySegment;

/**
 * Scatter and gather. Small blocks take a binomial tree, whose members are numbered from the root
 * on. Large ones go directly, since the root's link limits them either way.
 */
record RootedMovement(Subteam team, DataMovement movement) {
  private static final long LARGEST_TREE_BLOCK = 4096;

  void scatter(int root, MemorySegment source, MemorySegment into) {
    long block = into.byteSize();
    if (!takesTree(block)) {
      movement.pairwise(
          to -> team.rank == root ? source.asSlice(to * block, block) : MemorySegment.NULL,
          from -> from == root ? into : MemorySegment.NULL);
      return;
    }
    int place = Math.floorMod(team.rank - root, team.size);
    MemorySegment subtree = allocate(span(place) * block);
    if (place == 0) {
      rotate(source, root * block, subtree);
    } else {
      team.receive(member(-Integer.lowestOneBit(place)), subtree);
    }
    for (int distance = Integer.highestOneBit(span(place) - 1); distance > 0; distance /= 2) {
      team.send(
          member(distance), subtree.asSlice(distance * block, span(place + distance) * block));
    }
    into.copyFrom(subtree.asSlice(0, block));
  }

  void gather(int root, MemorySegment source, MemorySegment into) {
    long block = source.byteSize();
    if (!takesTree(block)) {
      movement.pairwise(
          to -> to == root ? source : MemorySegment.NULL,
          from -> team.rank == root ? into.asSlice(from * block, block) : MemorySegment.NULL);
      return;
    }
    int place = Math.floorMod(team.rank - root, team.size);
    MemorySegment subtree = allocate(span(place) * block).copyFrom(source);
    for (int distance = 1; distance < span(place); distance *= 2) {
      team.receive(
          member(distance), subtree.asSlice(distance * block, span(place + distance) * block));
    }
    if (place == 0) {
      rotate(subtree, (team.size - root) * block, into);
    } else {
      team.send(member(-Integer.lowestOneBit(place)), subtree);
    }
  }

  private boolean takesTree(long block) {
    return block <= LARGEST_TREE_BLOCK && team.size > 4;
  }

  /** Returns how many members the subtree at a place has. */
  private int span(int place) {
    return place == 0 ? team.size : Math.min(Integer.lowestOneBit(place), team.size - place);
  }

  private int member(int distance) {
    return Math.floorMod(team.rank + distance, team.size);
  }

  /** Copies the bytes from an offset on, and then those before it. */
  private static void rotate(MemorySegment source, long offset, MemorySegment into) {
    long rest = source.byteSize() - offset;
    MemorySegment.copy(source, offset, into, 0, rest);
    MemorySegment.copy(source, 0, into, rest, offset);
  }

  private static MemorySegment allocate(long bytes) {
    return MemorySegment.ofArray(new byte[(int) bytes]);
  }
}
