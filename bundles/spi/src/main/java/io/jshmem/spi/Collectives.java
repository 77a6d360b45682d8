package io.jshmem.spi;

import java.lang.foreign.MemorySegment;
import java.util.function.BinaryOperator;
import java.util.function.LongBinaryOperator;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * One PE's collectives on one team. A component implements it, for one thread at a time.
 *
 * <p>{@code call} encodes the kind of call and its arguments. If members differ in it or in their
 * counts, all throw {@link Group#mismatch} and the team stays usable. No member returns before all
 * have arrived, and no peer writes to a member's working memory for a call from which it has
 * returned. A source and its destination are the same memory or do not overlap, and their sizes
 * match.
 */
@ConsumerType
public interface Collectives {
  /**
   * Returns the members' values, combined in an order that depends only on the team. This is also
   * the barrier.
   */
  long combine(long call, long count, long value, LongBinaryOperator operation);

  /** Combines the sources element by element. Every member gets the same bits. */
  void reduce(long call, Combiner combiner, MemorySegment source, MemorySegment into);

  /** Combines the sources of the members before this one, and if inclusive its own. */
  void scan(
      long call, Combiner combiner, boolean inclusive, MemorySegment source, MemorySegment into);

  /** Copies the root's {@code data} to that of the others. */
  void broadcast(long call, int root, MemorySegment data);

  /** Gathers all pieces: member i's lies from {@code bounds[i]} up to {@code bounds[i + 1]}. */
  void collect(long call, long[] bounds, MemorySegment data);

  /** Sends block j of the source to member j. Source and destination do not overlap. */
  void allToAll(long call, MemorySegment source, MemorySegment into);

  /** Sends block j of the root's source to member j. Elsewhere the source is empty. */
  void scatter(long call, int root, MemorySegment source, MemorySegment into);

  /** Concatenates the sources on the root. Elsewhere the destination is empty. */
  void gather(long call, int root, MemorySegment source, MemorySegment into);

  /** Combines the sources on the root. Elsewhere the destination is empty. */
  void reduceTo(long call, int root, Combiner combiner, MemorySegment source, MemorySegment into);

  /** Combines the sources, and gives block j of the result to member j. */
  void reduceScatter(long call, Combiner combiner, MemorySegment source, MemorySegment into);

  /** Sends a part to each member and receives one from each. The members know the sizes. */
  void allToAllUneven(long call, MemorySegment[] outgoing, MemorySegment[] incoming);

  /** Returns values of any sizes, combined in the members' order. The operation must not throw. */
  byte[] reduceValues(long call, byte[] value, BinaryOperator<byte[]> operation);
}
