package io.jshmem.runtime.type;

/** Carries a value of any element type in a long, sign-extended and with its bits unchanged. */
public final class Bits {
  private Bits() {}

  public static long of(long value) {
    return value;
  }

  public static long of(float value) {
    return Float.floatToRawIntBits(value);
  }

  public static long of(double value) {
    return Double.doubleToRawLongBits(value);
  }

  public static byte toByte(long bits) {
    return (byte) bits;
  }

  public static short toShort(long bits) {
    return (short) bits;
  }

  public static int toInt(long bits) {
    return (int) bits;
  }

  public static long toLong(long bits) {
    return bits;
  }

  public static float toFloat(long bits) {
    return Float.intBitsToFloat((int) bits);
  }

  public static double toDouble(long bits) {
    return Double.longBitsToDouble(bits);
  }
}
