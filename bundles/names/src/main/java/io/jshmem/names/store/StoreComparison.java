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

/** Judges the files of several PEs together. Every PE comes to the same result. */
public final class StoreComparison {
  private static final Comparator<StoreCard> RECENCY =
      Comparator.comparingLong(StoreCard::version)
          .thenComparing(StoreCard::isWhole)
          .thenComparingLong(StoreCard::reach);

  private final List<StoreCard> cards;
  private final Map<Integer, StoreCard> byPe;
  private final int pes;

  /** Says which store this is, and which of its histories. */
  private final StoreCard reference;

  /** Has the journal that the others follow. */
  private final StoreCard latest;

  /** Takes the cards of all PEs of a job that starts, or of the members of one that runs. */
  public StoreComparison(Collection<Map<String, String>> all, int pes) {
    this.cards = all.stream().map(StoreCard::in).toList();
    this.byPe = cards.stream().collect(Collectors.toMap(StoreCard::pe, card -> card));
    this.pes = pes;
    this.reference =
        cards.stream()
            .filter(card -> !card.isSalvaged() && card.version() > 0)
            .max(RECENCY)
            .orElseGet(() -> Collections.max(cards, RECENCY));
    this.latest = cards.stream().filter(card -> !isForeign(card)).max(RECENCY).orElseThrow();
  }

  public int latestPe() {
    return latest.pe();
  }

  public long version() {
    return latest.version();
  }

  /** Returns whether names may be missing, because no sound journal is the latest. */
  public boolean mayLackNames() {
    return !latest.isWhole();
  }

  /** Returns whether a PE's journal cannot stay as it is. */
  public boolean isBehind(int pe) {
    StoreCard card = cards.get(pe);
    return card.version() < version() || card.isSalvaged();
  }

  long id() {
    return reference.id();
  }

  /** Returns the last run that all the files know of. */
  long commonRun() {
    List<StoreCard> known =
        cards.stream().filter(card -> card.knowsItsRun() && !isForeign(card)).toList();
    return known.stream()
        .limit(1)
        .flatMap(card -> card.runs().stream())
        .filter(run -> known.stream().allMatch(card -> card.runs().contains(run)))
        .findFirst()
        .orElse(0L);
  }

  /** Returns whether files are of another store, or have not been through this one's last run. */
  boolean isForeign(StoreCard card) {
    return card.id() != id()
        || (card.knowsItsRun()
            && reference.knowsItsRun()
            && Collections.disjoint(card.runs(), reference.runs()));
  }

  /** Returns the last clock that the PEs after one have heard of it. */
  long heardOf(int pe) {
    return IntStream.rangeClosed(1, Math.min(Trailer.WITNESSES, pes - 1))
        .mapToLong(
            distance -> {
              StoreCard witness = byPe.get((pe + distance) % pes);
              return witness == null || (witness.isSalvaged() && isForeign(witness))
                  ? 0
                  : witness.heard().get(distance - 1);
            })
        .max()
        .orElse(0);
  }

  /** Throws unless all files belong together, or an operator has let that pass. */
  void requireTogether(IntFunction<String> cure) {
    require(cards, cure);
  }

  /** The same for the files of a PE that returns. */
  void requireFitting(StoreCard card, IntFunction<String> cure) {
    require(List.of(card), cure);
  }

  /** Takes the causes in turn, because the later ones cannot tell who is at fault. */
  private void require(List<StoreCard> all, IntFunction<String> cure) {
    List<StoreCard> strict = all.stream().filter(card -> !card.isSalvaged()).toList();
    for (StoreCard card : strict) {
      if (card.id() != id()) {
        throw card.version() == 0
            ? refusal(card, "are missing" + cure.apply(card.pe()))
            : mismatch(card, "stores");
      }
    }
    for (StoreCard card : strict) {
      if (heardOf(card.pe()) > card.reach()) {
        throw refusal(card, "are older than the others'" + cure.apply(card.pe()));
      }
    }
    for (StoreCard card : strict) {
      if (isForeign(card)) {
        throw mismatch(card, "runs of the store");
      }
    }
  }

  private StartupException mismatch(StoreCard card, String what) {
    return refusal(
        card,
        "and those of PE "
            + reference.pe()
            + " are from different "
            + what
            + "; check that path, restore the whole store from a backup, or give up the wrong"
            + " files with `jshmem salvage FOLDER PE`");
  }

  private static StartupException refusal(StoreCard card, String why) {
    return new StartupException("the files of PE " + card.pe() + " in memheap.path " + why);
  }
}
