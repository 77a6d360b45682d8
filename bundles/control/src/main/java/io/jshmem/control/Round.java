package io.jshmem.control;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.Collection;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A change that needs every member, at one of its steps. Each member does the step and reports
 * through the log, so all decide alike what follows, and no leader has anything to hand over.
 *
 * @param id tells it from all other rounds
 * @param step tells this step from all others
 * @param reports those that the step builds on, by PE
 */
public record Round(
    long id,
    Command.Subject subject,
    Stage stage,
    long step,
    SortedMap<Integer, Map<String, String>> reports) {
  /** In a report: the transport of mappings, if the PE has started no other. */
  public static final String LEAN = "lean";

  /** In a report: the {@code atomic} component, if that is to change. */
  public static final String NEW_ATOMIC = "atomic";

  /** What each member does. */
  public enum Stage {
    /** Checks the new settings, starts the transports, and reports their addresses. */
    PREPARE,
    /** Starts every transport, as some PEs cannot do with mappings. */
    WIDEN,
    /** Makes the new routes and tries them. */
    CONNECT,
    /** Completes its atomics, and holds new ones back. */
    HOLD,
    /** Moves the program to the new routes. From here on the change holds. */
    COMMIT,
    /** Reports what a PE that rejoins needs, once nothing of its last incarnation is left. */
    INVITE,
    /** Nothing: the PE that rejoins connects to all, and takes the names over. */
    CATCH_UP,
    /** Connects to the PE that has rejoined. */
    ADMIT
  }

  /** Returns whether these reports of transports call for {@link Stage#WIDEN}. */
  public static boolean areTooLean(Collection<Map<String, String>> reports) {
    return reports.stream()
            .filter(report -> !report.isEmpty())
            .map(report -> report.getOrDefault(LEAN, ""))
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

  /** Returns whether this is the round of an attempt to rejoin. */
  public boolean hasTicket(String ticket) {
    return subject instanceof Command.Join join && join.ticket().equals(ticket);
  }

  void write(Encoder out) {
    CommandCodec.write(subject, out.putLong(id));
    writeReports(reports, out.putEnum(stage).putLong(step));
  }
}
