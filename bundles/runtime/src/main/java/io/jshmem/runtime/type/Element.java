package io.jshmem.runtime.type;

import io.jshmem.Compare;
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
      return holds(compare, left < right, left == right, left > right);
    }
    double one = this == FLOAT ? Bits.toFloat(left) : Bits.toDouble(left);
    double other = this == FLOAT ? Bits.toFloat(right) : Bits.toDouble(right);
    return holds(compare, one < other, one == other, one > other);
  }

  private static boolean holds(Compare compare, boolean less, boolean equal, boolean greater) {
    return switch (compare) {
      case EQ -> equal;
      case NE -> !equal;
      case GT -> greater;
      case GE -> greater || equal;
      case LT -> less;
      case LE -> less || equal;
    };
  }
}
