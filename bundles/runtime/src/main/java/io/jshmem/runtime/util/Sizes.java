package io.jshmem.runtime.util;

import java.util.Locale;

/** Sizes for messages. */
public final class Sizes {
  private Sizes() {}

  /** Formats a size like "1610612736 bytes (1.5g)", in the units that parameters take. */
  public static String format(long bytes) {
    if (bytes < 1024) {
      return bytes + " bytes";
    }
    int power = Math.min(4, (63 - Long.numberOfLeadingZeros(bytes)) / 10);
    double scaled = Math.scalb((double) bytes, -10 * power);
    return String.format(Locale.ROOT, "%d bytes (%.1f%c)", bytes, scaled, " kmgt".charAt(power));
  }
}
