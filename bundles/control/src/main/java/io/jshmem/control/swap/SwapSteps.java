package io.jshmem.control.swap;

import static java.util.Objects.requireNonNull;

import io.jshmem.control.Cause;
import io.jshmem.control.Command;
import io.jshmem.control.Round;
import io.jshmem.control.driver.RoundWorker;
import io.jshmem.control.routing.RoutePlan;
import io.jshmem.control.routing.Transports;
import io.jshmem.runtime.AtomicSelection;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.select.Framework;
import io.jshmem.runtime.select.Selection;
import io.jshmem.runtime.util.EventRecorder;
import io.jshmem.spi.Job;
import io.jshmem.spi.SpmlComponent;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** This PE's steps in a round that changes settings or transports. For the {@link RoundWorker}. */
public final class SwapSteps {
  private record Swap(Cause cause, LiveSettings.Proposal proposal, RoutePlan plan, String atomic) {}

  final LiveSettings settings;
  final LiveCatalog catalogs;

  private final Job job;
  private final MembershipView membership;
  private final EventRecorder events;
  private final Transports transports;
  private final AtomicSelection atomics;

  private volatile long swaps;
  private @Nullable Swap swap;

  public SwapSteps(
      Job job,
      MembershipView membership,
      EventRecorder events,
      Transports transports,
      AtomicSelection atomics,
      LiveSettings settings,
      LiveCatalog catalogs) {
    this.job = job;
    this.membership = membership;
    this.events = events;
    this.transports = transports;
    this.atomics = atomics;
    this.settings = settings;
    this.catalogs = catalogs;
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
      case START_ALL -> {
        return withAtomic(swap().plan.startAll());
      }
      case CONNECT -> connect(round.reports());
      case HOLD -> atomics.hold(job.get(Parameters.ROUTE_TIMEOUT));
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
    LiveSettings.Proposal proposal = settings.propose(cause, changes, catalogs::catalogFor);
    Catalog catalog = catalogs.catalog();
    Selection<SpmlComponent> spml = new Selection<>(Framework.SPML, catalog, proposal.job());
    swap =
        new Swap(
            cause,
            proposal,
            transports.plan(
                proposal.job(),
                cause.isStrict() ? spml.usable() : spml.eligible(),
                cause.isStrict()),
            atomics.choose(catalog, proposal.job()));
    return withAtomic(swap().plan.start());
  }

  private Map<String, String> withAtomic(Map<String, String> info) {
    if (!swap().atomic.equals(atomics.name())) {
      info.put(Round.NEW_ATOMIC, swap().atomic);
    }
    return info;
  }

  private void connect(Map<Integer, Map<String, String>> reports) {
    List<Map<String, String>> infos =
        membership.pes().mapToObj(other -> reports.getOrDefault(other, Map.of())).toList();
    swap().plan.connect(infos, atomics.needsTransports(swap().atomic));
    swap().plan.probe(probeTimeout());
  }

  /**
   * After a failure, locks and rejoins wait for this round. Across hosts a pause at either end
   * lasts no longer than the failure time-out, so a route that is silent for twice that is broken.
   */
  private Duration probeTimeout() {
    Duration usual = job.get(Parameters.ROUTE_TIMEOUT);
    return swap().cause == Cause.FAILURE && !swap().plan.areAllMapped()
        ? Collections.min(List.of(usual, job.get(Parameters.FAILURE_TIMEOUT).multipliedBy(2)))
        : usual;
  }

  private void commit() {
    Swap present = swap();
    boolean changesAtomics = !present.atomic.equals(atomics.name());
    if (present.cause == Cause.FAILURE) {
      // Unlike after a change of bundles, no further transport is about to start.
      present.plan.giveUpUnreachable();
    }
    long start = System.nanoTime();
    int changed = present.plan.commit();
    atomics.resume(present.atomic);
    long pause = System.nanoTime() - start;
    settings.adopt(present.proposal);
    if (changed > 0 || changesAtomics) {
      swaps = swaps() + 1;
      events.swap(job.pe(), present.cause.title(), transports.bestInUse(), changed, pause);
      job.log(
          System.Logger.Level.DEBUG,
          "changed "
              + changed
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
