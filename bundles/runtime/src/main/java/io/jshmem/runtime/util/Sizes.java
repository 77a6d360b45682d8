package io.jshmem.runtime.util;

import java.util.Locale;

/** Sizes for messages. */
public final class Sizes {
  private Sizes() {}

  /** Formats a size like "1610612736 bytes (1.5g)", in the units that parameters take. */
  public static String format(long bytes) {
    int power = bytes < 1024 ? 0 : Math.min(4, (63 - Long.numberOfLeadingZeros(bytes)) / 10);
    return bytes
        + " bytes"
        + (power == 0
            ? ""
            : String.format(
                Locale.ROOT,
                " (%.1f%c)",
                Math.scalb((double) bytes, -10 * power),
                " kmgt".charAt(power)));
  }
}
