package io.jshmem.runtime.rejoin;

import io.jshmem.runtime.pe.Cards;
import java.util.Map;

/**
 * What a member and a PE that rejoins tell each other through the log.
 *
 * @param terms what must be the same on every PE, and the job's id
 */
public record PeerInfo(
    Map<String, String> terms,
    Map<String, String> heap,
    Map<String, String> names,
    Map<String, String> transports) {
  /** Among the terms of a PE that rejoins. */
  public static final String INCARNATION = "incarnation";

  /** Among the terms of a member. */
  public static final String JOB_ID = "job id";

  public static PeerInfo of(Map<String, String> report) {
    return new PeerInfo(
        Cards.section("terms", report),
        Cards.section("heap", report),
        Cards.section("names", report),
        Cards.section("spml", report));
  }

  public Map<String, String> report() {
    return Cards.join(
        Cards.nest("terms", terms),
        Cards.nest("heap", heap),
        Cards.nest("names", names),
        Cards.nest("spml", transports),
        // The state machine's extension reads its own keys, and knows no sections.
        names);
  }
}
