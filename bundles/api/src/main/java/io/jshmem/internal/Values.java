package io.jshmem.internal;

import java.util.regex.Pattern;

/**
 * Cleans up what people habitually put in a parameter's value: quotes, a trailing comment or a
 * tilde.
 */
public final class Values {
  /** The straight quotes, and those that word processors put in their place. */
  public static final String QUOTES = "\"'‘’‚“”„";

  /** A semicolon needs a space before it, or a list with semicolons would silently be cut short. */
  private static final Pattern COMMENT = Pattern.compile("#\\V*+|(?<!\\H)(?:;|//)\\V*+");

  private static final Pattern QUOTE = Pattern.compile("[" + QUOTES + "]");

  private Values() {}

  /** Drops every quote and comment from a value that can hold neither, such as a number. */
  public static String bare(String text) {
    return QUOTE.matcher(COMMENT.matcher(text).replaceAll("")).replaceAll("").strip();
  }

  /** Puts the home folder in place of a path's leading {@code ~}, as a shell would. */
  public static String expandHome(String path) {
    if (!path.equals("~") && !path.startsWith("~/")) {
      return path;
    }
    String home = System.getenv().getOrDefault("HOME", "");
    home = home.isEmpty() ? System.getProperty("user.home") : home;
    // The JVM says "?" for a user whom the system does not know.
    return home.startsWith("/") ? home + path.substring(1) : path;
  }
}
