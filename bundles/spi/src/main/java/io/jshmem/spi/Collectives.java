package io.jshmem.spi;

import java.lang.foreign.MemorySegment;
import java.util.function.LongBinaryOperator;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * One PE's collectives on one team. Implemented by a component, and called by one thread at a time,
 * so it need not be thread-safe. Every method is collective over the team, and blocks.
 *
 * <p>{@code call} stands for the kind of call and its arguments. If members differ in it or in
 * their counts, all throw {@link Group#mismatch} and the team stays usable. No member returns
 * before all have arrived, and once it has returned nothing more is written to its bytes for that
 * call. A source and its destination are either the same memory or apart, and their sizes fit.
 */
@ConsumerType
public interface Collectives {
  /** Returns the members' values, combined in their order. This is also the barrier. */
  long combine(long call, long count, long value, LongBinaryOperator operation);

  /** Combines the sources element by element. Every member gets the same bits. */
  void reduce(long call, Combiner combiner, MemorySegment source, MemorySegment into);

  /** Combines the sources of the members before this one, and if inclusive its own. */
  void scan(
      long call, Combiner combiner, boolean inclusive, MemorySegment source, MemorySegment into);

  /** Copies the root's {@code data} to that of the others. */
  void broadcast(long call, int root, MemorySegment data);

  /**
   * Fills in the others' pieces; member i has put its own from {@code bounds[i]} up to {@code
   * bounds[i + 1]}.
   */
  void collect(long call, long[] bounds, MemorySegment data);

  /**
   * Sends block j of the source to member j, which keeps it as this member's block. The two are
   * apart.
   */
  void allToAll(long call, MemorySegment source, MemorySegment into);
}
