package io.jshmem.runtime.job;

import io.jshmem.internal.Host;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.control.Installation;
import io.jshmem.runtime.select.Report;
import io.jshmem.runtime.select.Setup;
import io.jshmem.spi.Patience;
import io.jshmem.spi.Rendezvous;
import java.util.List;
import java.util.Map;

/** Takes a PE from its settings into a job: a new one, or one that is running and has lost it. */
final class Startup {
  private final Installation installation;
  private final Setup setup;
  private final ConfiguredJob job;
  private final Choices choices;
  private final Patience patience;

  private Startup(Installation installation, Setup setup) {
    this.installation = installation;
    this.setup = setup;
    this.job = setup.job();
    job.requireIdentity();
    this.choices = Choices.of(setup.catalog(), job);
    this.patience = Patience.of(job.joinTimeout());
  }

  static JoinedPe join(Installation installation, Host host) {
    return new Startup(installation, installation.setup(host)).run();
  }

  private JoinedPe run() {
    if (job.pe() == 0) {
      Report.requested(setup.catalog(), job)
          .ifPresent(text -> job.host().log(System.Logger.Level.INFO, text));
    }
    job.host().joining();
    while (true) {
      Teardown teardown = new Teardown(job);
      try {
        Rendezvous rendezvous = teardown.add(choices.bootstrap().join(job));
        JoinedPe pe = attempt(rendezvous, teardown);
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
      } catch (Homecoming.Dismissed e) {
        teardown.run();
      } catch (RuntimeException | Error e) {
        teardown.run();
        throw e;
      }
    }
  }

  private JoinedPe attempt(Rendezvous rendezvous, Teardown teardown) {
    while (true) {
      List<Map<String, String>> cards = rendezvous.exchange(Agreement.card(job, choices));
      if (!cards.isEmpty()) {
        Agreement.require(cards);
        return new Founding(setup, choices, rendezvous, teardown).run(installation);
      }
      Homecoming homecoming = new Homecoming(job, rendezvous, patience);
      if (homecoming.findsJob()) {
        return homecoming.run(setup.catalog(), installation, teardown);
      }
    }
  }
}
