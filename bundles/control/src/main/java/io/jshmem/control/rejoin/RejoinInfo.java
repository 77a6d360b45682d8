package io.jshmem.control.rejoin;

import io.jshmem.runtime.util.Sections;
import java.util.Map;

/**
 * What a member and a PE that rejoins tell each other through the log.
 *
 * @param terms what must be the same on every PE, and the job's id
 */
public record RejoinInfo(
    Map<String, String> terms,
    Map<String, String> heap,
    Map<String, String> names,
    Map<String, String> transports) {
  /** Among the terms of a PE that rejoins. */
  public static final String INCARNATION = "incarnation";

  /** Among the terms of a member. */
  public static final String JOB_ID = "job id";

  public static RejoinInfo of(Map<String, String> report) {
    return new RejoinInfo(
        Sections.section("terms", report),
        Sections.section("heap", report),
        Sections.section("names", report),
        Sections.section("spml", report));
  }

  public Map<String, String> report() {
    return Sections.join(
        Sections.nest("terms", terms),
        Sections.nest("heap", heap),
        Sections.nest("names", names),
        Sections.nest("spml", transports),
        // The state machine's extension reads its own keys, and knows no sections.
        names);
  }
}
