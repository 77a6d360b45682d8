package io.jshmem.runtime.control;

import static java.util.Objects.requireNonNull;

import io.jshmem.control.Cause;
import io.jshmem.control.Command;
import io.jshmem.control.Round;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.monitor.Events;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.select.Framework;
import io.jshmem.runtime.select.Selection;
import io.jshmem.runtime.transport.Plan;
import io.jshmem.runtime.transport.Transports;
import io.jshmem.spi.SpmlComponent;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** This PE's steps in a round that changes settings or transports. For the {@link RoundWorker}. */
final class SwapSteps {
  private record Swap(Cause cause, LiveSettings.Proposal proposal, Plan plan, String atomic) {}

  private final LocalPe pe;
  private final Transports transports;
  private final AtomicChoice atomics;
  private final LiveSettings settings;
  private final Stock stock;
  private volatile long swaps;
  private @Nullable Swap swap;

  SwapSteps(
      LocalPe pe, Transports transports, AtomicChoice atomics, LiveSettings settings, Stock stock) {
    this.pe = pe;
    this.transports = transports;
    this.atomics = atomics;
    this.settings = settings;
    this.stock = stock;
  }

  /** Returns how often routes or atomics have changed. Thread-safe. */
  long swaps() {
    return swaps;
  }

  /** Does a step, and returns the report. */
  Map<String, String> perform(Round round, Command.Reconfigure change) {
    switch (round.stage()) {
      case PREPARE -> {
        return prepare(change.cause(), change.changes());
      }
      case WIDEN -> {
        return withAtomic(swap().plan.startAll());
      }
      case CONNECT -> connect(round.reports());
      case HOLD -> atomics.hold(pe.job().get(Parameters.ROUTE_TIMEOUT));
      default -> commit();
    }
    return Map.of();
  }

  /** Ends the round, if there is one. Whatever was not committed is undone. */
  void finish() {
    Swap last = swap;
    swap = null;
    if (last != null) {
      atomics.resume(atomics.name());
      last.plan.finish();
    }
  }

  private Map<String, String> prepare(Cause cause, Map<String, String> changes) {
    Catalog catalog = stock.catalog();
    LiveSettings.Proposal proposal = settings.propose(cause, changes, catalog);
    Selection<SpmlComponent> spml = new Selection<>(Framework.SPML, catalog, proposal.job());
    swap =
        new Swap(
            cause,
            proposal,
            new Plan(
                transports,
                proposal.job(),
                cause.isStrict() ? spml.usable() : spml.eligible(),
                cause.isStrict()),
            atomics.choose(catalog, proposal.job()));
    return withAtomic(swap().plan.start());
  }

  private Map<String, String> withAtomic(Map<String, String> card) {
    if (!swap().atomic.equals(atomics.name())) {
      card.put(Round.NEW_ATOMIC, swap().atomic);
    }
    return card;
  }

  private void connect(Map<Integer, Map<String, String>> reports) {
    List<Map<String, String>> cards =
        pe.members().pes().mapToObj(other -> reports.getOrDefault(other, Map.of())).toList();
    swap().plan.connect(cards, atomics.needsTransports(swap().atomic));
    swap().plan.probe(pe.job().get(Parameters.ROUTE_TIMEOUT));
  }

  private void commit() {
    Swap present = swap();
    boolean changesAtomics = !present.atomic.equals(atomics.name());
    long start = System.nanoTime();
    int routes = present.plan.commit();
    atomics.resume(present.atomic);
    long pause = System.nanoTime() - start;
    settings.adopt(present.proposal);
    if (routes > 0 || changesAtomics) {
      swaps = swaps() + 1;
      Events.swap(pe.job().pe(), present.cause.title(), transports.bestInUse(), routes, pause);
      pe.job()
          .log(
              System.Logger.Level.DEBUG,
              "changed "
                  + routes
                  + " routes; spml is "
                  + transports.bestInUse()
                  + " and atomic "
                  + atomics.name());
    }
  }

  private Swap swap() {
    return requireNonNull(swap);
  }
}
