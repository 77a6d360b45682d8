package io.jshmem.spi;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the values of the built-in types of {@link Parameter}. */
final class Parsers {
  private static final Pattern SIZE =
      Pattern.compile(
          "(?i)((?:\\d+(?:\\.\\d*)?|\\.\\d+)(?:e[+-]?\\d+)?)\\h*(?:([kmgt])(?:i?b)?|b)?");
  private static final Pattern DURATION =
      Pattern.compile("(?i)(\\d{1,9}(?:\\.\\d+)?)\\h*(ms|s|m|min|h)");

  private Parsers() {}

  static boolean flag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw new IllegalArgumentException("expected true or false");
    };
  }

  static int number(String text, int least, int most) {
    String expected = "expected a whole number from " + least + " to " + most;
    int value;
    try {
      value = Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(expected, e);
    }
    if (value < least || value > most) {
      throw new IllegalArgumentException(expected);
    }
    return value;
  }

  static long size(String text, long least, long most) {
    Matcher size = SIZE.matcher(text);
    if (!size.matches()) {
      throw new IllegalArgumentException("expected a size such as 65536, 64k, 512m or 1.5g");
    }
    int power =
        size.group(2) == null ? 0 : 1 + "kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT));
    double bytes = Math.ceil(Math.scalb(Double.parseDouble(size.group(1)), 10 * power));
    if (bytes < (double) least || bytes > (double) most) {
      throw new IllegalArgumentException(
          "expected a size from " + least + " to " + most + " bytes");
    }
    return (long) bytes;
  }

  static Optional<Path> path(String text) {
    // The runtime has expanded ~/ already. With ~other/, a store would silently go to a new folder
    // named ~.
    if (text.startsWith("~")) {
      throw new IllegalArgumentException(
          "only ~/ stands for a home folder, and only if HOME is known; write the path in full");
    }
    try {
      return text.isEmpty() ? Optional.empty() : Optional.of(Path.of(text).toAbsolutePath());
    } catch (InvalidPathException e) {
      throw new IllegalArgumentException(
          "no file can have this name in the locale's encoding, "
              + System.getProperty("native.encoding")
              + "; for letters beyond ASCII, set LC_ALL=C.UTF-8",
          e);
    }
  }

  static Duration duration(String text) {
    Matcher duration = DURATION.matcher(text);
    long nanos =
        duration.matches()
            ? Math.round(Double.parseDouble(duration.group(1)) * nanosIn(duration.group(2)))
            : 0;
    if (nanos == 0) {
      throw new IllegalArgumentException(
          "expected a time above zero with its unit and at most nine digits, such as 500ms, 30s, 2m or 1h");
    }
    return Duration.ofNanos(nanos);
  }

  private static double nanosIn(String unit) {
    return switch (unit.toLowerCase(Locale.ROOT)) {
      case "ms" -> 1e6;
      case "s" -> 1e9;
      case "h" -> 3600e9;
      default -> 60e9;
    };
  }
}
