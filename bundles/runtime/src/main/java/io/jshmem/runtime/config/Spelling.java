package io.jshmem.runtime.config;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Helps with what users mistype. */
public final class Spelling {
  private static final int LONGEST_QUOTED = 80;

  private Spelling() {}

  /** Returns the choices that share the most letters and letter pairs with a text, best first. */
  public static String nearest(String text, List<String> choices, int count) {
    Set<String> typed = fragments(shorten(text));
    return choices.stream()
        .sorted(Comparator.comparingDouble(choice -> -overlap(typed, fragments(choice))))
        .limit(count)
        .collect(Collectors.joining(", "));
  }

  /** Returns a text in quotes, truncated, and with invisible characters shown as code points. */
  public static String quote(String text) {
    String shown =
        Pattern.compile("[\\p{C}\\p{Z}&&[^ ]]")
            .matcher(shorten(text))
            .replaceAll(c -> String.format(Locale.ROOT, "<U+%04X>", c.group().codePointAt(0)));
    return "'" + shown + "'";
  }

  private static String shorten(String text) {
    return text.length() > LONGEST_QUOTED ? text.substring(0, LONGEST_QUOTED) + "..." : text;
  }

  private static Set<String> fragments(String text) {
    Set<String> fragments = new HashSet<>();
    String padded = " " + text + " ";
    for (int i = 0; i + 1 < padded.length(); i++) {
      fragments.add(padded.substring(i, i + 1));
      fragments.add(padded.substring(i, i + 2));
    }
    return fragments;
  }

  private static double overlap(Set<String> one, Set<String> other) {
    return (double) one.stream().filter(other::contains).count() / (one.size() + other.size());
  }
}
