package io.jshmem.runtime.type;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jshmem.Reduction;
import io.jshmem.spi.Combiner;
import java.lang.foreign.MemorySegment;
import java.util.EnumSet;
import java.util.function.LongBinaryOperator;

/**
 * The minimum or maximum of pairs of longs: a value as {@link Bits}, and its location. Of equal
 * values, the lower location wins.
 */
public record LocationCombiner(LongBinaryOperator choice) implements Combiner {
  /** Throws unless the operation chooses one of two values. */
  public static void requireChoice(Element element, Reduction operation) {
    Kernel.requireDefined(element, operation);
    if (!EnumSet.of(Reduction.MIN, Reduction.MAX, Reduction.UNSIGNED_MIN, Reduction.UNSIGNED_MAX)
        .contains(operation)) {
      throw new IllegalArgumentException(
          "only a minimum or a maximum has a location, not " + operation);
    }
  }

  @Override
  public int width() {
    return 2 * Long.BYTES;
  }

  @Override
  public void combine(MemorySegment left, MemorySegment right, MemorySegment into) {
    for (long at = 0; at < into.byteSize(); at += width()) {
      long one = left.get(JAVA_LONG_UNALIGNED, at);
      long other = right.get(JAVA_LONG_UNALIGNED, at);
      long chosen = choice.applyAsLong(one, other);
      // Choosing between a value and itself makes every NaN the one that a choice gives.
      long location =
          Math.min(
              choice.applyAsLong(one, one) == chosen
                  ? left.get(JAVA_LONG_UNALIGNED, at + Long.BYTES)
                  : Long.MAX_VALUE,
              choice.applyAsLong(other, other) == chosen
                  ? right.get(JAVA_LONG_UNALIGNED, at + Long.BYTES)
                  : Long.MAX_VALUE);
      into.set(JAVA_LONG_UNALIGNED, at, chosen);
      into.set(JAVA_LONG_UNALIGNED, at + Long.BYTES, location);
    }
  }

  @Override
  public void fillIdentity(MemorySegment into) {
    throw new UnsupportedOperationException("no scan has locations");
  }
}
