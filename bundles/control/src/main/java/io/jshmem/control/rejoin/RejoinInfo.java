package io.jshmem.control.rejoin;

import io.jshmem.runtime.util.Sections;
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
    return new RejoinInfo(
        Sections.section("shared", report),
        Sections.section("heap", report),
        Sections.section("names", report),
        Sections.section("spml", report));
  }

  public Map<String, String> report() {
    return Sections.join(
        Sections.nest("shared", shared),
        Sections.nest("heap", heap),
        Sections.nest("names", names),
        Sections.nest("spml", transports),
        // The state machine's extension reads its own keys, and knows no sections.
        names);
  }
}
