package io.jshmem.simulator;

import io.jshmem.names.AbsentPes;
import io.jshmem.names.Entry;
import io.jshmem.names.RecoveredState;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One PE's store, and what the job's programs were promised on the strength of it. */
final class Disk {
  /**
   * The journal after some of its records.
   *
   * @param source the entry of the log that the PE had applied when it wrote that
   */
  record Journal(
      long version,
      List<Entry> entries,
      AbsentPes absences,
      Set<Long> lost,
      LogTree.@Nullable Entry source) {
    static final Journal EMPTY = new Journal(0, List.of(), AbsentPes.UNKNOWN, Set.of(), null);
  }

  /** A version that a call has acknowledged, and the entry that made it. */
  record Promise(long version, LogTree.Entry entry) {}

  /** The journal on the medium, and then its later states, which only the kernel has. */
  private final List<Journal> states = new ArrayList<>(List.of(Journal.EMPTY));

  private final List<Promise> written = new ArrayList<>();
  private final List<Promise> forced = new ArrayList<>();
  private boolean isComplete = true;
  private int losses;

  Journal journal() {
    return states.getLast();
  }

  RecoveredState holdings() {
    Journal journal = journal();
    return new RecoveredState(
        journal.entries,
        journal.absences,
        journal.version,
        journal.entries::contains,
        isComplete,
        journal.lost,
        false);
  }

  /** Returns how often it was replaced by an empty one. */
  int losses() {
    return losses;
  }

  List<Promise> promises() {
    List<Promise> all = new ArrayList<>(written);
    all.addAll(forced);
    return all;
  }

  void promise(Promise promise, boolean isForced) {
    (isForced ? forced : written).add(promise);
  }

  void append(Journal next) {
    states.add(next);
  }

  /** Replaces the journal, as a PE does that joins. */
  void rewrite(Journal next) {
    append(next);
    force();
    isComplete = true;
  }

  void force() {
    states.subList(0, states.size() - 1).clear();
  }

  /** Loses any number of the last records that were not forced. */
  void losePower(World world) {
    states.subList(1 + world.below(states.size()), states.size()).clear();
    force();
    written.clear();
  }

  void lose() {
    rewrite(Journal.EMPTY);
    written.clear();
    forced.clear();
    isComplete = false;
    losses++;
  }
}
