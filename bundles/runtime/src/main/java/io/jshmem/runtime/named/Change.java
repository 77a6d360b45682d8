package io.jshmem.runtime.named;

import static java.util.Objects.requireNonNull;

import io.jshmem.runtime.store.Entry;
import java.util.HexFormat;
import java.util.Map;

/**
 * A change of the directory, as it travels between PEs.
 *
 * @param entry the object, whose serial and offset the registrar fills in
 * @param version the directory's version after it
 * @param cleanBytes how much every PE must zero first, from the entry's offset on
 */
record Change(Verb verb, Entry entry, long version, long cleanBytes) {
  enum Verb {
    CREATE,
    REMOVE,
    FORCE,
    /** There was nothing to do. */
    NOTHING
  }

  static Change asked(Verb verb, Entry entry) {
    return new Change(verb, entry, 0, 0);
  }

  static Change of(Map<String, String> card) {
    return new Change(
        Verb.valueOf(requireNonNull(card.get("verb"))),
        Entry.of(
            requireNonNull(card.get("name")),
            HexFormat.of().parseHex(requireNonNull(card.get("entry")))),
        Long.parseLong(card.get("version")),
        Long.parseLong(card.get("clean")));
  }

  Map<String, String> card() {
    return Map.of(
        "verb",
        verb.name(),
        "name",
        entry.name(),
        "entry",
        HexFormat.of().formatHex(entry.fields()),
        "version",
        Long.toString(version),
        "clean",
        Long.toString(cleanBytes));
  }

  boolean altersNames() {
    return verb == Verb.CREATE || verb == Verb.REMOVE;
  }
}
