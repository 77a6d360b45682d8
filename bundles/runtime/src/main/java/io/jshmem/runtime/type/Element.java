package io.jshmem.runtime.type;

import io.jshmem.Compare;
import io.jshmem.Reduction;
import io.jshmem.spi.AtomicOperation;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Locale;

/** The six element types. */
public enum Element {
  BYTE(Byte.BYTES),
  SHORT(Short.BYTES),
  INT(Integer.BYTES),
  LONG(Long.BYTES),
  FLOAT(Float.BYTES),
  DOUBLE(Double.BYTES);

  private final int width;

  Element(int width) {
    this.width = width;
  }

  /** Returns the type of a layout such as {@code JAVA_INT}. */
  public static Element of(ValueLayout layout) {
    for (Element element : values()) {
      if (element.name().equalsIgnoreCase(layout.carrier().getName())
          && layout.order().equals(ByteOrder.nativeOrder())) {
        return element;
      }
    }
    throw new IllegalArgumentException(
        "the layout %s is not a byte, short, int, long, float or double in this machine's byte order"
            .formatted(layout));
  }

  public int width() {
    return width;
  }

  /** Returns the size of an array, or {@code Long.MAX_VALUE} if that overflows. */
  public long bytes(long length) {
    if (length < 0) {
      throw new IllegalArgumentException("an array cannot have " + length + " " + plural());
    }
    return length > Long.MAX_VALUE / width ? Long.MAX_VALUE : length * width;
  }

  public boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  /** Returns the type's name for messages, such as "longs". */
  public String plural() {
    return name().toLowerCase(Locale.ROOT) + "s";
  }

  /** Returns how many elements a segment holds, and throws if that is not a whole number. */
  public long count(MemorySegment segment) {
    long bytes = segment.byteSize();
    if ((bytes & (width - 1)) != 0) {
      throw new IllegalArgumentException(
          "a segment of " + bytes + " bytes does not hold a whole number of " + plural());
    }
    return bytes >> Integer.numberOfTrailingZeros(width);
  }

  /** Returns a value, given as {@link Bits}, as text. */
  public String format(long bits) {
    return this == FLOAT
        ? Float.toString(Bits.toFloat(bits))
        : this == DOUBLE ? Double.toString(Bits.toDouble(bits)) : Long.toString(bits);
  }

  /** Compares two values, given as {@link Bits}, as Java's operators do. */
  public boolean test(long left, Compare compare, long right) {
    if (!isFloating()) {
      // Extending the sign keeps the unsigned order too.
      return switch (compare) {
        case EQ -> left == right;
        case NE -> left != right;
        case GT -> left > right;
        case GE -> left >= right;
        case LT -> left < right;
        case LE -> left <= right;
        case UNSIGNED_GT -> Long.compareUnsigned(left, right) > 0;
        case UNSIGNED_GE -> Long.compareUnsigned(left, right) >= 0;
        case UNSIGNED_LT -> Long.compareUnsigned(left, right) < 0;
        case UNSIGNED_LE -> Long.compareUnsigned(left, right) <= 0;
      };
    }
    double one = this == FLOAT ? Bits.toFloat(left) : Bits.toDouble(left);
    double other = this == FLOAT ? Bits.toFloat(right) : Bits.toDouble(right);
    return switch (compare) {
      case EQ -> one == other;
      case NE -> one != other;
      case GT -> one > other;
      case GE -> one >= other;
      case LT -> one < other;
      case LE -> one <= other;
      default -> throw undefined(compare);
    };
  }

  /** Returns the atomic that combines a value into an element, and throws if there is none. */
  public AtomicOperation atomic(Reduction operation) {
    if (isFloating()) {
      return switch (operation) {
        case SUM -> AtomicOperation.FLOATING_ADD;
        case PROD -> AtomicOperation.FLOATING_MULTIPLY;
        case MIN -> AtomicOperation.FLOATING_MIN;
        case MAX -> AtomicOperation.FLOATING_MAX;
        default -> throw undefined(operation);
      };
    }
    return switch (operation) {
      case SUM -> AtomicOperation.ADD;
      case PROD -> AtomicOperation.MULTIPLY;
      case MIN -> AtomicOperation.MIN;
      case MAX -> AtomicOperation.MAX;
      case AND -> AtomicOperation.AND;
      case OR -> AtomicOperation.OR;
      case XOR -> AtomicOperation.XOR;
      case UNSIGNED_MIN -> AtomicOperation.UNSIGNED_MIN;
      case UNSIGNED_MAX -> AtomicOperation.UNSIGNED_MAX;
    };
  }

  private IllegalArgumentException undefined(Enum<?> operation) {
    return new IllegalArgumentException(operation + " is not defined on " + plural());
  }
}
