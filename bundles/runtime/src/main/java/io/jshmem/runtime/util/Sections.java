package io.jshmem.runtime.util;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Combines the maps of strings that PEs exchange, by giving each a prefix for its keys. */
public final class Sections {
  private Sections() {}

  /** Returns the entries with the section's name before each key. */
  public static Map<String, String> nest(String section, Map<String, String> info) {
    return info.entrySet().stream()
        .collect(Collectors.toMap(entry -> section + "/" + entry.getKey(), Map.Entry::getValue));
  }

  /** Undoes {@link #nest}. A section that is absent gives an empty map. */
  public static Map<String, String> section(String section, Map<String, String> info) {
    return info.entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(section + "/"))
        .collect(
            Collectors.toMap(
                entry -> entry.getKey().substring(section.length() + 1), Map.Entry::getValue));
  }

  /** Merges maps. If two have the same key, the later one wins. */
  @SafeVarargs
  public static Map<String, String> join(Map<String, String>... infos) {
    Map<String, String> joined = new HashMap<>();
    for (Map<String, String> info : infos) {
      joined.putAll(info);
    }
    return joined;
  }
}
