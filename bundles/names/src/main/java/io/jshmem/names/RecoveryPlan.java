package io.jshmem.names;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/**
 * Decides what a PE that joins does with its part of each object: whether it keeps the bytes or
 * zeroes them, and whether the part is usable or lost.
 */
public final class RecoveryPlan {
  private static final String LOST = "lost parts";

  /**
   * What the job knows of the objects, and of one PE's parts.
   *
   * @param entries the oldest first
   * @param absences shows which parts were zeroed for the PE, and goes into its journal
   * @param mayHaveHad shows which parts may have had contents
   * @param lost the serials of the PE's parts that the job knows to be lost
   * @param unplaced an object of the store for which there is no room, so that the job cannot start
   */
  public record JobView(
      int pe,
      List<Entry> entries,
      long version,
      AbsentPes absences,
      AbsentPes mayHaveHad,
      Set<Long> lost,
      Optional<Entry> unplaced) {}

  private final JobView view;
  private final RecoveredState own;

  public RecoveryPlan(JobView view, RecoveredState own) {
    this.view = view;
    this.own = own;
  }

  /** Returns the serials that a {@link #report} names. */
  static List<Long> lostIn(Map<String, String> report, NavigableMap<Long, Entry> entries) {
    return Arrays.stream(report.getOrDefault(LOST, "").split(" ", -1))
        .filter(run -> !run.isEmpty())
        .map(run -> run.split("-", -1))
        .map(ends -> entries.subMap(Long.valueOf(ends[0]), true, Long.valueOf(ends[1]), true))
        .flatMap(run -> run.values().stream())
        .filter(entry -> !entry.isLock())
        .map(Entry::serial)
        .toList();
  }

  public JobView view() {
    return view;
  }

  /**
   * Returns whether the PE's bytes stay as they are, and need not be zeroed. A lost part keeps them
   * until it is reset, in case somebody wants to look at them.
   */
  public boolean keeps(Entry entry) {
    return hasLost(entry) ? !own.zeroesLost() : holds(entry);
  }

  /**
   * Returns whether the PE has its part of an array. That can be so although its journal lacks the
   * array, because peers write to the part while the journal lags.
   */
  public boolean holds(Entry entry) {
    return !entry.isLock()
        && (own.holds(entry)
            || (own.isComplete()
                && entry.serial() > own.version()
                && view.absences.wasMember(view.pe, entry)));
  }

  /** Returns whether the PE has lost its part, even if that is to start from zero. */
  public boolean hasLost(Entry entry) {
    if (entry.isLock()) {
      return false;
    }
    return view.lost.contains(entry.serial())
        || (holds(entry)
            ? own.lost().contains(entry.serial())
            : !own.isComplete() && view.mayHaveHad.wasMember(view.pe, entry));
  }

  /** Returns the serials of the parts that stay lost. */
  public Set<Long> lost() {
    return view.entries.stream()
        .filter(this::staysLost)
        .map(Entry::serial)
        .collect(Collectors.toSet());
  }

  /** Encodes {@link #lost} for the log, as ranges of serials. The map is never empty. */
  public Map<String, String> report() {
    StringJoiner runs = new StringJoiner(" ");
    List<Entry> arrays = view.entries.stream().filter(entry -> !entry.isLock()).toList();
    int first = 0;
    for (int end = 0; end <= arrays.size(); end++) {
      if (end == arrays.size() || !staysLost(arrays.get(end))) {
        if (end > first) {
          runs.add(arrays.get(first).serial() + "-" + arrays.get(end - 1).serial());
        }
        first = end + 1;
      }
    }
    return Map.of(LOST, runs.toString());
  }

  private boolean staysLost(Entry entry) {
    return hasLost(entry) && !own.zeroesLost();
  }
}
