package io.jshmem.runtime.job;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.StartupException;
import io.jshmem.internal.Host;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.control.Installation;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.select.Report;
import io.jshmem.runtime.select.Setup;
import io.jshmem.runtime.store.Store;
import io.jshmem.runtime.transport.Plan;
import io.jshmem.spi.Rendezvous;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a PE from its settings into a job. After each step that can fail the PEs exchange the
 * outcome, so that all end with the cause and none waits for one that has given up.
 */
final class Startup {
  private static final String ERROR = "error";

  /** What a PE is built on. */
  record Ground(
      ConfiguredJob job,
      Installation installation,
      Catalog catalog,
      Rendezvous rendezvous,
      Regions regions,
      @Nullable Store store) {}

  private final ConfiguredJob job;
  private final Choices choices;
  private final Teardown teardown;
  private final Rendezvous rendezvous;
  private @Nullable Ground ground;
  private @Nullable JoinedPe joined;
  private @Nullable Plan plan;

  private Startup(ConfiguredJob job, Choices choices, Teardown teardown) {
    this.job = job;
    this.choices = choices;
    this.teardown = teardown;
    this.rendezvous = teardown.add(choices.bootstrap().join(job));
  }

  static JoinedPe join(Installation installation, Host host) {
    Setup setup = installation.setup(host);
    Catalog catalog = setup.catalog();
    ConfiguredJob job = setup.job();
    job.requireIdentity();
    Choices choices = Choices.of(catalog, job);
    if (job.pe() == 0) {
      Report.requested(catalog, job)
          .ifPresent(text -> job.host().log(System.Logger.Level.INFO, text));
    }
    job.host().joining();
    Teardown teardown = new Teardown(job);
    Startup startup = null;
    try {
      startup = new Startup(job, choices, teardown);
      return startup.run(installation, catalog);
    } catch (RuntimeException | Error e) {
      if (startup != null && startup.plan != null) {
        startup.plan.finish();
      }
      teardown.run();
      throw e;
    }
  }

  private JoinedPe run(Installation installation, Catalog catalog) {
    Agreement.require(rendezvous.exchange(Agreement.card(job, choices)));
    List<Map<String, String>> heaps = step(() -> createRegion(installation, catalog));
    Ground ground = requireNonNull(this.ground);
    List<Map<String, String>> lean = step(() -> build(ground, heaps));
    JoinedPe pe = requireNonNull(joined);
    Plan routes = requireNonNull(plan);
    List<Map<String, String>> addresses = Plan.areTooLean(lean) ? step(routes::startAll) : lean;
    step(
        () -> {
          ground.regions.unlink();
          routes.connect(addresses, pe.needsTransportsAtomics());
          routes.commit();
          return Map.of();
        });
    plan = null;
    if (ground.store != null) {
      step(
          () -> {
            pe.names.recover(pe.world, Store.versions(heaps));
            return Map.of();
          });
    }
    // Tells each PE that all are through with the rendezvous.
    pe.world.barrier();
    rendezvous.joined();
    job.log(
        System.Logger.Level.DEBUG,
        "joined the job '"
            + job.name()
            + "' of "
            + job.size()
            + " with "
            + choices.names()
            + " and "
            + pe.transports.best());
    pe.open();
    return pe;
  }

  private Map<String, String> createRegion(Installation installation, Catalog catalog) {
    Store store =
        job.get(Parameters.STORE).map(folder -> teardown.add(Store.open(job, folder))).orElse(null);
    Regions regions = teardown.add(new Regions(job, store == null ? null : store.data()));
    ground = new Ground(job, installation, catalog, rendezvous, regions, store);
    Map<String, String> card = new HashMap<>(regions.create());
    if (store != null) {
      card.putAll(store.card());
    }
    return card;
  }

  /** Builds the PE, and after its reservations starts the transports, whose card it returns. */
  private Map<String, String> build(Ground ground, List<Map<String, String>> heaps) {
    if (ground.store != null) {
      ground.store.admit(heaps, Regions.token(heaps), ground.regions.namedFileBytes());
    }
    ground.regions.mapPeers(heaps);
    joined = new JoinedPe(ground, choices, Regions.jobId(heaps), teardown);
    plan = new Plan(joined.transports, job, choices.transports(), true);
    return plan.start();
  }

  /** Runs a step that gives a card, and returns every PE's, unless it failed on any. */
  private List<Map<String, String>> step(Supplier<Map<String, String>> step) {
    Map<String, String> card;
    try {
      card = step.get();
    } catch (RuntimeException e) {
      String cause =
          "PE "
              + job.pe()
              + " cannot start: "
              + (e instanceof ShmemException ? e.getMessage() : e.toString());
      rendezvous.exchange(Map.of(ERROR, cause));
      throw new StartupException(cause, e);
    }
    List<Map<String, String>> cards = rendezvous.exchange(card);
    for (Map<String, String> other : cards) {
      String cause = other.get(ERROR);
      if (cause != null) {
        throw new StartupException(cause);
      }
    }
    return cards;
  }
}
