package io.jshmem.runtime.type;

import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Compare;
import io.jshmem.Reduction;
import io.jshmem.spi.support.Words;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Random;
import java.util.function.LongBinaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The element types and their reductions, against Java's own operators. */
final class ElementTest {
  private static final double[] SPECIAL = {
    Double.NaN, Double.NEGATIVE_INFINITY, -1.5, -0.0, 0.0, 2, Double.POSITIVE_INFINITY
  };

  @ParameterizedTest
  @EnumSource(names = {"EQ", "NE", "GT", "GE", "LT", "LE"})
  void comparisonsAreThoseOfJava(Compare compare) {
    for (double a : SPECIAL) {
      for (double b : SPECIAL) {
        assertThat(Element.DOUBLE.test(Bits.of(a), compare, Bits.of(b)))
            .isEqualTo(holds(a, compare, b));
        assertThat(Element.FLOAT.test(Bits.of((float) a), compare, Bits.of((float) b)))
            .isEqualTo(holds(a, compare, b));
        assertThat(Element.INT.test((int) a, compare, (int) b))
            .isEqualTo(holds((int) a, compare, (int) b));
      }
    }
  }

  @Test
  void unsignedComparisonsTakeTheTopBitAsTheHighest() {
    assertThat(
            Stream.of(
                    Compare.UNSIGNED_GT,
                    Compare.UNSIGNED_GE,
                    Compare.UNSIGNED_LT,
                    Compare.UNSIGNED_LE)
                .map(
                    compare ->
                        List.of(
                            Element.BYTE.test(-128, compare, 127),
                            Element.LONG.test(-1, compare, -1))))
        .containsExactly(
            List.of(true, false), List.of(true, true), List.of(false, false), List.of(false, true));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Element.FLOAT.test(0, Compare.UNSIGNED_LT, 0));
  }

  @ParameterizedTest
  @EnumSource(names = {"INT", "LONG", "FLOAT", "DOUBLE"})
  void atomicsAgreeWithTheModel(Element element) {
    Random random = new Random(7);
    int width = element.width();
    for (Reduction operation : definedOn(element)) {
      for (int round = 0; round < 200; round++) {
        MemorySegment words = randomBits(random, 16);
        long a = Words.load(words, 0, width);
        long b = Words.load(words, 8, width);
        assertThat(Words.atomic(words, element.atomic(operation), 0, width, b, 0)).isEqualTo(a);
        Words.store(words, 8, width, model(element, operation, a, b));
        assertThat(Words.load(words, 0, width))
            .as("%s", operation)
            .isEqualTo(Words.load(words, 8, width));
      }
    }
  }

  @Test
  void onlyNumericLayoutsInNativeOrderHaveAnElement() {
    assertThat(Element.of(JAVA_FLOAT_UNALIGNED)).isEqualTo(Element.FLOAT);
    ByteOrder foreign =
        ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN)
            ? ByteOrder.LITTLE_ENDIAN
            : ByteOrder.BIG_ENDIAN;
    assertThatIllegalArgumentException().isThrownBy(() -> Element.of(JAVA_CHAR));
    assertThatIllegalArgumentException().isThrownBy(() -> Element.of(JAVA_INT.withOrder(foreign)));
  }

  @Test
  void sizesSaturateAndRefuseNegativeLengthsAndPartialElements() {
    assertThat(Element.LONG.bytes(1L << 61)).isEqualTo(Long.MAX_VALUE);
    assertThatThrownBy(() -> Element.INT.bytes(-1)).hasMessage("an array cannot have -1 ints");
    assertThatThrownBy(() -> Element.INT.count(MemorySegment.ofArray(new byte[6])))
        .hasMessageContaining("whole number of ints");
  }

  @Test
  void bitwiseReductionsAreRefusedForFloatingPoint() {
    assertThatThrownBy(() -> Kernel.of(Element.FLOAT, Reduction.XOR, 4))
        .hasMessage("XOR is not defined on floats");
  }

  @ParameterizedTest
  @EnumSource(Element.class)
  void kernelsAgreeWithTheModelInPlaceAndAcrossBlocks(Element element) {
    Random random = new Random(7);
    int width = element.width();
    for (Reduction operation : definedOn(element)) {
      long bytes = Kernel.BLOCK_BYTES + (long) width * random.nextInt(1, 50);
      MemorySegment left = randomBits(random, bytes);
      MemorySegment right = randomBits(random, bytes);
      MemorySegment expected = randomBits(random, bytes);
      LongBinaryOperator scalar = scalar(element, operation);
      MemorySegment byScalar = randomBits(random, bytes);
      for (long at = 0; at < bytes; at += width) {
        long a = Words.load(left, at, width);
        long b = Words.load(right, at, width);
        Words.store(expected, at, width, model(element, operation, a, b));
        Words.store(byScalar, at, width, scalar.applyAsLong(a, b));
      }
      Kernel.of(element, operation, bytes).combine(left, right, left);
      assertThat(left.mismatch(expected)).as("%s", operation).isEqualTo(-1);
      assertThat(byScalar.mismatch(expected)).as("scalar %s", operation).isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @EnumSource(Element.class)
  void theIdentityChangesNoValue(Element element) {
    int width = element.width();
    MemorySegment identity = Arena.ofAuto().allocate(width, 8);
    for (Reduction operation : definedOn(element)) {
      Kernel.of(element, operation, width).fillIdentity(identity);
      for (int value : new int[] {-128, 0, 127}) {
        long bits =
            switch (element) {
              case FLOAT -> Bits.of((float) value);
              case DOUBLE -> Bits.of((double) value);
              default -> value;
            };
        assertThat(model(element, operation, Words.load(identity, 0, width), bits)).isEqualTo(bits);
      }
    }
  }

  private static List<Reduction> definedOn(Element element) {
    return element.isFloating()
        ? List.of(Reduction.SUM, Reduction.PROD, Reduction.MIN, Reduction.MAX)
        : List.of(Reduction.values());
  }

  private static MemorySegment randomBits(Random random, long bytes) {
    byte[] bits = new byte[(int) bytes];
    random.nextBytes(bits);
    return Arena.ofAuto().allocate(bytes, 8).copyFrom(MemorySegment.ofArray(bits));
  }

  private static LongBinaryOperator scalar(Element element, Reduction operation) {
    return switch (element) {
      case BYTE -> BytesKernel.onBits(operation);
      case SHORT -> ShortsKernel.onBits(operation);
      case INT -> IntsKernel.onBits(operation);
      case LONG -> LongsKernel.onBits(operation);
      case FLOAT -> FloatsKernel.onBits(operation);
      case DOUBLE -> DoublesKernel.onBits(operation);
    };
  }

  /** Every NaN becomes the constant. A double's sum or product rounds to the right float. */
  private static long model(Element element, Reduction operation, long a, long b) {
    return switch (element) {
      case FLOAT ->
          Float.floatToIntBits((float) model(operation, Bits.toFloat(a), Bits.toFloat(b)));
      case DOUBLE -> Double.doubleToLongBits(model(operation, Bits.toDouble(a), Bits.toDouble(b)));
      default ->
          switch (operation) {
            case SUM -> a + b;
            case PROD -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
            case UNSIGNED_MIN -> Long.compareUnsigned(a, b) < 0 ? a : b;
            case UNSIGNED_MAX -> Long.compareUnsigned(a, b) > 0 ? a : b;
          };
    };
  }

  private static double model(Reduction operation, double a, double b) {
    return switch (operation) {
      case SUM -> a + b;
      case PROD -> a * b;
      case MIN -> Math.min(a, b);
      default -> Math.max(a, b);
    };
  }

  private static boolean holds(double a, Compare compare, double b) {
    return switch (compare) {
      case EQ -> a == b;
      case NE -> a != b;
      case GT -> a > b;
      case GE -> a >= b;
      case LT -> a < b;
      case LE -> a <= b;
      default -> throw new AssertionError(compare);
    };
  }
}
