package io.jshmem.runtime.select;

import io.jshmem.runtime.config.Spelling;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * The value of a framework's parameter: {@code a,b} allows only those, and {@code ^a,b} all others.
 */
record ComponentFilter(boolean excludes, Set<String> names) {
  static ComponentFilter parse(String text, List<String> known) {
    boolean excludes = text.isEmpty() || text.startsWith("^");
    Set<String> names = new LinkedHashSet<>();
    for (String name :
        text.toLowerCase(Locale.ROOT).replaceFirst("^\\^", "").split("[\\h,]+", -1)) {
      if (name.startsWith("^")) {
        throw new IllegalArgumentException(
            "a list either allows or excludes, so ^ stands only once, at its start");
      }
      if (known.contains(name)) {
        names.add(name);
      } else if (!name.isEmpty()) {
        String choices = "the choices are " + Spelling.nearest(name, known, known.size());
        String cure = known.isEmpty() ? "none is installed" : choices;
        throw new IllegalArgumentException(
            "unknown component " + Spelling.quote(name) + "; " + cure);
      }
    }
    if (names.isEmpty() && !text.isEmpty()) {
      throw new IllegalArgumentException(
          "it names no component; the choices are " + String.join(", ", known));
    }
    return new ComponentFilter(excludes, names);
  }

  boolean allows(String name) {
    return names.contains(name) != excludes;
  }
}
