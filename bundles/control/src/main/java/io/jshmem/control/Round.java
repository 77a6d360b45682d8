package io.jshmem.control;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.Collection;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A change that needs every member, at one of its steps. Each member does the step and reports
 * through the log. So all members reach the same decision on the next step, and a new leader has
 * nothing to recover.
 *
 * @param id unique among the job's rounds
 * @param step unique among the steps of all rounds
 * @param reports the members' reports from the previous step, by PE, if this step needs them
 */
public record Round(
    long id,
    Command.Subject subject,
    Stage stage,
    long step,
    SortedMap<Integer, Map<String, String>> reports) {
  /** A key in a report. It names the transport that maps memory, if the PE has started no other. */
  public static final String MAPPED_ONLY = "mapped-only";

  /** A key in a report. It names the new {@code atomic} component, if that is to change. */
  public static final String NEW_ATOMIC = "atomic";

  /** What each member does in a step. */
  public enum Stage {
    /** Checks the new settings, starts the transports, and reports their addresses. */
    PREPARE,
    /** Starts every transport, because mappings do not reach all PEs. */
    START_ALL,
    /** Connects the new routes and probes them. */
    CONNECT,
    /** Completes its atomics, and holds new ones back. */
    HOLD,
    /** Switches the program to the new routes. From here on the change cannot be undone. */
    COMMIT,
    /**
     * Reports what a PE that rejoins needs, once its previous incarnation is fenced and out of use.
     */
    RESPOND,
    /** Waits, while the PE that rejoins connects to all members and recovers its named objects. */
    CATCH_UP,
    /** Connects to the PE that has rejoined. */
    ADMIT
  }

  /**
   * Returns whether only some PEs have started mapped-only, or not with the same transport, which
   * calls for {@link Stage#START_ALL}.
   */
  public static boolean needAllTransports(Collection<Map<String, String>> reports) {
    return reports.stream()
            .filter(report -> !report.isEmpty())
            .map(report -> report.getOrDefault(MAPPED_ONLY, ""))
            .distinct()
            .count()
        > 1;
  }

  static Round read(Decoder in) {
    return new Round(
        in.getLong(),
        (Command.Subject) CommandCodec.read(in),
        in.getEnum(Stage.values()),
        in.getLong(),
        readReports(in));
  }

  static SortedMap<Integer, Map<String, String>> readReports(Decoder in) {
    SortedMap<Integer, Map<String, String>> reports = new TreeMap<>();
    in.repeat(() -> reports.put(in.getInt(), in.getTexts()));
    return reports;
  }

  static void writeReports(SortedMap<Integer, Map<String, String>> reports, Encoder out) {
    out.putAll(reports.entrySet(), each -> out.putInt(each.getKey()).putTexts(each.getValue()));
  }

  /** Returns whether this round belongs to the given attempt to rejoin. */
  public boolean isAttempt(String attemptId) {
    return subject instanceof Command.Join join && join.attemptId().equals(attemptId);
  }

  void write(Encoder out) {
    CommandCodec.write(subject, out.putLong(id));
    writeReports(reports, out.putEnum(stage).putLong(step));
  }
}
