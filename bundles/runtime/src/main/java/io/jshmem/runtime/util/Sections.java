package io.jshmem.runtime.util;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Puts infos inside infos. */
public final class Sections {
  private Sections() {}

  /** Returns a info's entries under keys that start with a section's name. */
  public static Map<String, String> nest(String section, Map<String, String> info) {
    return info.entrySet().stream()
        .collect(Collectors.toMap(entry -> section + "/" + entry.getKey(), Map.Entry::getValue));
  }

  /** Undoes {@link #nest}. A section that is absent gives an empty info. */
  public static Map<String, String> section(String section, Map<String, String> info) {
    return info.entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(section + "/"))
        .collect(
            Collectors.toMap(
                entry -> entry.getKey().substring(section.length() + 1), Map.Entry::getValue));
  }

  /** Returns the entries of all. Of two with the same key the later counts. */
  @SafeVarargs
  public static Map<String, String> join(Map<String, String>... infos) {
    Map<String, String> joined = new HashMap<>();
    for (Map<String, String> info : infos) {
      joined.putAll(info);
    }
    return joined;
  }
}
