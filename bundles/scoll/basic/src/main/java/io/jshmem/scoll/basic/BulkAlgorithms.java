package io.jshmem.scoll.basic;

import io.jshmem.spi.Combiner;
import java.lang.foreign.MemorySegment;

/**
 * Moves the data of a collective on which the members have agreed. The methods are those of {@link
 * io.jshmem.spi.Collectives}.
 */
interface BulkAlgorithms {
  void reduce(Combiner combiner, MemorySegment source, MemorySegment into);

  void reduceTo(int root, Combiner combiner, MemorySegment source, MemorySegment into);

  void scan(Combiner combiner, boolean inclusive, MemorySegment source, MemorySegment into);

  void broadcast(int root, MemorySegment data);

  void collect(long[] bounds, MemorySegment data);

  void allToAll(MemorySegment source, MemorySegment into);
}
