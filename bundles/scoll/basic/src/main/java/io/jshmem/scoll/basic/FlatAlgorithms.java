package io.jshmem.scoll.basic;

import io.jshmem.spi.Combiner;
import java.lang.foreign.MemorySegment;

/** The algorithms that treat all members alike. */
record FlatAlgorithms(VectorReductions reductions, DataMovement movement)
    implements BulkAlgorithms {
  FlatAlgorithms(Subteam team) {
    this(new VectorReductions(team), new DataMovement(team));
  }

  @Override
  public void reduce(Combiner combiner, MemorySegment source, MemorySegment into) {
    reductions.reduce(combiner, source, into);
  }

  @Override
  public void reduceTo(int root, Combiner combiner, MemorySegment source, MemorySegment into) {
    reductions.reduceTo(root, combiner, source, into);
  }

  @Override
  public void scan(Combiner combiner, boolean inclusive, MemorySegment source, MemorySegment into) {
    into.copyFrom(source);
    reductions.scan(combiner, into);
    if (!inclusive) {
      reductions.makeExclusive(combiner, into);
    }
  }

  @Override
  public void broadcast(int root, MemorySegment data) {
    movement.broadcast(root, data);
  }

  @Override
  public void collect(long[] bounds, MemorySegment data) {
    movement.collect(bounds, data);
  }

  @Override
  public void allToAll(MemorySegment source, MemorySegment into) {
    movement.allToAll(source, into);
  }
}
