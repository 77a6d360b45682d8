package io.jshmem.control.rejoin;

import io.jshmem.runtime.util.Sections;
import java.util.HashMap;
import java.util.Map;

/**
 * What a member and a PE that rejoins tell each other through the log.
 *
 * @param shared the settings that must be the same on every PE
 */
public record RejoinInfo(
    Map<String, String> shared,
    Map<String, String> heap,
    Map<String, String> names,
    Map<String, String> transports) {
  /** A key that a PE which rejoins adds to the shared settings. */
  public static final String INCARNATION = "incarnation";

  /** A key that a member adds to the shared settings. */
  public static final String JOB_ID = "job id";

  public static RejoinInfo of(Map<String, String> report) {
    Map<String, String> shared = Sections.section("shared", report);
    Map<String, String> heap = Sections.section("heap", report);
    Map<String, String> transports = Sections.section("spml", report);
    Map<String, String> names = new HashMap<>(report);
    names.keySet().removeAll(new RejoinInfo(shared, heap, Map.of(), transports).report().keySet());
    return new RejoinInfo(shared, heap, names, transports);
  }

  public Map<String, String> report() {
    // The names have no section, because the name table reads its keys straight from the report.
    return Sections.join(
        Sections.nest("shared", shared),
        Sections.nest("heap", heap),
        Sections.nest("spml", transports),
        names);
  }
}
