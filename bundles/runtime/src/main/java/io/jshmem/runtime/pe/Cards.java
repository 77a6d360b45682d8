package io.jshmem.runtime.pe;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Puts cards inside cards. */
public final class Cards {
  private Cards() {}

  /** Returns a card's entries under keys that start with a section's name. */
  public static Map<String, String> nest(String section, Map<String, String> card) {
    return card.entrySet().stream()
        .collect(Collectors.toMap(entry -> section + "/" + entry.getKey(), Map.Entry::getValue));
  }

  /** Undoes {@link #nest}. A section that is absent gives an empty card. */
  public static Map<String, String> section(String section, Map<String, String> card) {
    return card.entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(section + "/"))
        .collect(
            Collectors.toMap(
                entry -> entry.getKey().substring(section.length() + 1), Map.Entry::getValue));
  }

  /** Returns the entries of all. Of two with the same key the later counts. */
  @SafeVarargs
  public static Map<String, String> join(Map<String, String>... cards) {
    Map<String, String> joined = new HashMap<>();
    for (Map<String, String> card : cards) {
      joined.putAll(card);
    }
    return joined;
  }
}
