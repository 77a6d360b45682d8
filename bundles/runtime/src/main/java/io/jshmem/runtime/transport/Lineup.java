package io.jshmem.runtime.transport;

import io.jshmem.runtime.route.Leg;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The transports of this PE, the best first, with the cards that say what the others have.
 * Immutable.
 *
 * @param cards by PE; that of a PE which is gone is empty
 * @param needsAtomics whether the {@code atomic} component leaves atomics to the transports
 */
record Lineup(
    List<Running> transports,
    List<Map<String, String>> cards,
    boolean needsAtomics,
    boolean counted) {
  static final Lineup EMPTY = new Lineup(List.of(), List.of(), false, false);

  Lineup withCard(int pe, Map<String, String> card) {
    List<Map<String, String>> changed = new ArrayList<>(cards);
    changed.set(pe, card);
    return new Lineup(transports, List.copyOf(changed), needsAtomics, counted);
  }

  Lineup with(List<Running> others) {
    return new Lineup(List.copyOf(others), cards, needsAtomics, counted);
  }

  /** Returns the best leg to a PE among the transports that pass, which may be its present one. */
  Optional<Leg> choose(int pe, Leg present, Predicate<Running> passes, List<String> remarks) {
    for (Running transport : transports) {
      Optional<Leg> leg =
          transport
              .originFor(cards.get(pe), counted)
              .filter(_ -> passes.test(transport))
              .flatMap(
                  origin ->
                      origin.equals(present.origin())
                          ? Optional.of(present)
                          : transport.connect(pe, origin));
      if (leg.isPresent() && (!needsAtomics || leg.get().hasAtomics())) {
        return leg;
      } else if (leg.isPresent()) {
        remarks.add(transport.name() + " has no atomics of its own; set atomic=basic");
        leg.filter(unused -> !unused.equals(present)).ifPresent(Leg::discard);
      }
    }
    return Optional.empty();
  }
}
