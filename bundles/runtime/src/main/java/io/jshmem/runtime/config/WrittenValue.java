package io.jshmem.runtime.config;

import io.jshmem.internal.Values;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A value as written in a line, separated from its quotes and its trailing comment. Escapes are not
 * yet resolved.
 *
 * @param comment with the spaces before it, or empty
 */
record WrittenValue(String body, boolean quoted, String comment) {
  private static final String MARK = "(?:[#;]|//)";
  private static final Pattern COMMENT = Pattern.compile("(?<!\\h)\\h++" + MARK + "(?s:.*)");
  private static final Pattern AFTER_QUOTE = Pattern.compile("(?:\\h*+" + MARK + "(?s:.*))?");
  private static final Pattern SET_APART =
      Pattern.compile("(?:\\t|\\h\\h)\\h*+" + MARK + "(?!\\H)");

  /** Takes what follows a name and its separator, with any spaces before it. */
  static WrittenValue of(String text) {
    String value = Setting.trim(text);
    int close = closingQuote(value);
    if (close > 0 && AFTER_QUOTE.matcher(value).region(close + 1, value.length()).matches()) {
      return new WrittenValue(value.substring(1, close), true, value.substring(close + 1));
    }
    Matcher comment = COMMENT.matcher(text);
    return comment.find()
        ? new WrittenValue(Setting.trim(text.substring(0, comment.start())), false, comment.group())
        : new WrittenValue(value, false, "");
  }

  /** Returns whether the comment could also be the end of the value, as in {@code run #2}. */
  boolean hasAmbiguousComment() {
    return !quoted && !comment.isEmpty() && !SET_APART.matcher(comment).lookingAt();
  }

  /** Returns whether the first and last quotes do not form a pair, as in {@code "a" "b"}. */
  boolean hasUnpairedQuotes() {
    return !quoted
        && body.length() > 1
        && isQuote(body.charAt(0))
        && isQuote(body.charAt(body.length() - 1))
        && body.charAt(body.length() - 2) != '\\';
  }

  private static int closingQuote(String value) {
    if (value.isEmpty() || !isQuote(value.charAt(0))) {
      return -1;
    }
    String kind = "'‘’‚".indexOf(value.charAt(0)) >= 0 ? "'‘’" : "\"“”";
    for (int at = 1; at < value.length(); at += value.charAt(at) == '\\' ? 2 : 1) {
      if (kind.indexOf(value.charAt(at)) >= 0) {
        return at;
      }
    }
    return -1;
  }

  private static boolean isQuote(char character) {
    return Values.QUOTES.indexOf(character) >= 0;
  }
}
