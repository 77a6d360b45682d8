package io.jshmem.scoll.basic;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jshmem.spi.Collectives;
import io.jshmem.spi.Combiner;
import io.jshmem.spi.ScollComponent;
import io.jshmem.testkit.Delivery;
import io.jshmem.testkit.InMemoryJob;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A team with its members' collectives, in a job whose puts are late and out of order. */
final class CollectivesFixture {
  /** Combines longs element by element. */
  record LongCombiner(LongBinaryOperator operation, long identity) implements Combiner {
    @Override
    public int width() {
      return Long.BYTES;
    }

    @Override
    public void combine(MemorySegment left, MemorySegment right, MemorySegment into) {
      long[] values = left.toArray(JAVA_LONG_UNALIGNED);
      long[] others = right.toArray(JAVA_LONG_UNALIGNED);
      Arrays.setAll(values, i -> operation.applyAsLong(values[i], others[i]));
      into.copyFrom(segment(values));
    }

    @Override
    public void fillIdentity(MemorySegment into) {
      into.copyFrom(
          segment(LongStream.generate(() -> identity).limit(into.byteSize() / 8).toArray()));
    }
  }

  static final LongCombiner SUM = new LongCombiner(Long::sum, 0);

  /**
   * Composes maps x → a·x + b, with an odd a in the high half. That is associative but not
   * commutative, so it shows the order in which values are combined.
   */
  static final LongCombiner COMPOSE =
      new LongCombiner(
          (f, g) -> {
            int a = (int) (f >> 32) * (int) (g >> 32);
            int b = (int) (g >> 32) * (int) f + (int) g;
            return (long) a << 32 | Integer.toUnsignedLong(b);
          },
          1L << 32);

  final InMemoryJob job;
  final int size;
  private final List<Collectives> members;

  /** Ranks run against the PE numbers, so that an algorithm which mixes them up fails. */
  CollectivesFixture(String hosts, long seed) {
    this(new HierarchicalScollComponent(), hosts, seed);
  }

  /** Takes a letter for each member's host. */
  CollectivesFixture(ScollComponent component, String hosts, long seed) {
    int size = hosts.length();
    long bytes = component.bytes(size);
    this.size = size;
    this.job = new InMemoryJob(size, bytes + 4096, Delivery.DELAYED, seed);
    job.place(pe -> hosts.charAt(peOf(pe)));
    this.members =
        job.team(bytes, IntStream.range(0, size).map(this::peOf).toArray()).stream()
            .map(component::open)
            .toList();
  }

  int peOf(int rank) {
    return size - 1 - rank;
  }

  /** Runs a program that is given its collectives and its rank. */
  void run(BiConsumer<Collectives, Integer> program) {
    job.run(pe -> program.accept(members.get(peOf(pe)), peOf(pe)));
  }

  /** Returns a member's data, in which each value is a valid map for {@link #COMPOSE}. */
  static long[] data(int rank, int count) {
    return new SplittableRandom(rank).longs(count).map(value -> value | 1L << 32).toArray();
  }

  /** The sequential model: combines the data of some members, in order. */
  static long[] fold(LongCombiner combiner, IntStream members, int count) {
    long[] result = new long[count];
    Arrays.fill(result, combiner.identity());
    for (int rank : members.toArray()) {
      combiner.combine(segment(result), segment(data(rank, count)), segment(result));
    }
    return result;
  }

  static MemorySegment segment(long[] values) {
    return MemorySegment.ofArray(values);
  }
}
