package io.jshmem.runtime.job;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.StartupException;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.select.Report;
import io.jshmem.spi.Rendezvous;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/**
 * Takes a PE from its settings into a job. After each step that can fail the PEs exchange the
 * outcome, so that all end with the cause and none waits for one that has given up.
 */
final class Startup {
  private static final String ERROR = "error";

  private final ConfiguredJob job;
  private final Choices choices;
  private final Teardown teardown;
  private final Rendezvous rendezvous;

  private Startup(ConfiguredJob job, Choices choices, Teardown teardown) {
    this.job = job;
    this.choices = choices;
    this.teardown = teardown;
    this.rendezvous = teardown.add(choices.bootstrap().join(job));
  }

  static JoinedPe join(Catalog catalog, ConfiguredJob job) {
    job.requireIdentity();
    Choices choices = Choices.of(catalog, job);
    if (job.pe() == 0) {
      Report.requested(catalog, job)
          .ifPresent(text -> job.host().log(System.Logger.Level.INFO, text));
    }
    job.host().joining();
    Teardown teardown = new Teardown(job);
    try {
      return new Startup(job, choices, teardown).run();
    } catch (RuntimeException | Error e) {
      teardown.run();
      throw e;
    }
  }

  private JoinedPe run() {
    Agreement.require(rendezvous.exchange(Agreement.card(job, choices)));
    Regions regions = teardown.add(new Regions(job));
    List<Map<String, String>> heaps = step(regions::create);

    Transports transports = teardown.add(new Transports(job, regions));
    List<Map<String, String>> addresses =
        step(
            () -> {
              regions.mapPeers(heaps);
              return transports.open(choices.transports());
            });

    AtomicReference<JoinedPe> joined = new AtomicReference<>();
    step(
        () -> {
          regions.unlink();
          Routes routes = transports.connect(addresses);
          joined.set(
              new JoinedPe(job, choices, regions, routes, transports.best(), rendezvous, teardown));
          return Map.of();
        });
    job.log(
        System.Logger.Level.DEBUG,
        "joined the job '"
            + job.name()
            + "' of "
            + job.size()
            + " with "
            + choices.names()
            + " and "
            + transports.best());
    return requireNonNull(joined.get());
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
