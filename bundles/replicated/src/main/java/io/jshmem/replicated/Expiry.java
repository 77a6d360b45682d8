package io.jshmem.replicated;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** A map stores each value with the time at which it expires, in milliseconds since 1970. */
public final class Expiry {
  public static final long NEVER = Long.MAX_VALUE;

  private Expiry() {}

  public static byte[] attach(byte[] value, long expiry) {
    byte[] stored = Arrays.copyOf(value, value.length + Long.BYTES);
    set(stored, expiry);
    return stored;
  }

  public static long of(byte[] stored) {
    return ByteBuffer.wrap(stored).getLong(stored.length - Long.BYTES);
  }

  public static byte[] valueOf(byte[] stored) {
    return Arrays.copyOf(stored, stored.length - Long.BYTES);
  }

  public static boolean hasValue(byte[] stored, byte[] value) {
    return Arrays.equals(stored, 0, stored.length - Long.BYTES, value, 0, value.length);
  }

  static void set(byte[] stored, long expiry) {
    ByteBuffer.wrap(stored).putLong(stored.length - Long.BYTES, expiry);
  }
}
