package io.jshmem.names.store;

import io.jshmem.StartupException;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Compares the files of several PEs. Every PE comes to the same result. */
public final class StoreComparison {
  private static final Comparator<StoreSummary> RECENCY =
      Comparator.comparingLong(StoreSummary::version)
          .thenComparing(StoreSummary::isJournalSound)
          .thenComparingLong(StoreSummary::maxClock);

  private final List<StoreSummary> summaries;
  private final Map<Integer, StoreSummary> byPe;
  private final int pes;

  /** Says which store this is, and which of its histories. */
  private final StoreSummary reference;

  /** Has the journal that the others follow. */
  private final StoreSummary latest;

  /** Takes the peer info of all PEs of a job that starts, or of the members of one that runs. */
  public StoreComparison(Collection<Map<String, String>> all, int pes) {
    this.summaries = all.stream().map(StoreSummary::in).toList();
    this.byPe = summaries.stream().collect(Collectors.toMap(StoreSummary::pe, summary -> summary));
    this.pes = pes;
    this.reference =
        summaries.stream()
            .filter(summary -> !summary.isSalvaged() && summary.version() > 0)
            .max(RECENCY)
            .orElseGet(() -> Collections.max(summaries, RECENCY));
    this.latest =
        summaries.stream().filter(summary -> !isForeign(summary)).max(RECENCY).orElseThrow();
  }

  public int latestPe() {
    return latest.pe();
  }

  public long version() {
    return latest.version();
  }

  /** Returns whether names may be missing, because no sound journal is the latest. */
  public boolean mayLackNames() {
    return !latest.isJournalSound();
  }

  /** Returns whether a PE's journal cannot stay as it is. */
  public boolean isBehind(int pe) {
    StoreSummary summary = summaries.get(pe);
    return summary.version() < version() || summary.isSalvaged();
  }

  long id() {
    return reference.id();
  }

  /** Returns the last run that all the files know of. */
  long commonRun() {
    List<StoreSummary> known =
        summaries.stream().filter(summary -> summary.knowsItsRun() && !isForeign(summary)).toList();
    return known.stream()
        .limit(1)
        .flatMap(summary -> summary.runs().stream())
        .filter(run -> known.stream().allMatch(summary -> summary.runs().contains(run)))
        .findFirst()
        .orElse(0L);
  }

  /** Returns whether files are of another store, or have not been through this one's last run. */
  boolean isForeign(StoreSummary summary) {
    return summary.id() != id()
        || (summary.knowsItsRun()
            && reference.knowsItsRun()
            && Collections.disjoint(summary.runs(), reference.runs()));
  }

  /** Returns the latest value of a PE's clock that the PEs after it have recorded. */
  long clockSeenOf(int pe) {
    return IntStream.rangeClosed(1, Math.min(Trailer.WITNESSES, pes - 1))
        .mapToLong(
            distance -> {
              StoreSummary witness = byPe.get((pe + distance) % pes);
              return witness == null || (witness.isSalvaged() && isForeign(witness))
                  ? 0
                  : witness.peerClocks().get(distance - 1);
            })
        .max()
        .orElse(0);
  }

  /** Throws unless all files belong together, or an operator has asked for a salvage. */
  void requireTogether(IntFunction<String> remedy) {
    requireFitting(summaries, remedy);
  }

  /**
   * The same for the given files. It checks one cause at a time for all of them, because a later
   * check cannot tell who is at fault.
   */
  void requireFitting(List<StoreSummary> all, IntFunction<String> remedy) {
    List<StoreSummary> strict = all.stream().filter(summary -> !summary.isSalvaged()).toList();
    for (StoreSummary summary : strict) {
      if (summary.id() != id()) {
        throw summary.version() == 0
            ? refusal(summary, "are missing" + remedy.apply(summary.pe()))
            : mismatch(summary, "stores");
      }
    }
    for (StoreSummary summary : strict) {
      if (clockSeenOf(summary.pe()) > summary.maxClock()) {
        throw refusal(summary, "are older than the others'" + remedy.apply(summary.pe()));
      }
    }
    for (StoreSummary summary : strict) {
      if (isForeign(summary)) {
        throw mismatch(summary, "runs of the store");
      }
    }
  }

  private StartupException mismatch(StoreSummary summary, String what) {
    return refusal(
        summary,
        "and those of PE "
            + reference.pe()
            + " are from different "
            + what
            + "; check that path, restore the whole store from a backup, or give up the wrong"
            + " files with `jshmem salvage FOLDER PE`");
  }

  private static StartupException refusal(StoreSummary summary, String why) {
    return new StartupException("the files of PE " + summary.pe() + " in memheap.path " + why);
  }
}
