package io.jshmem.job;

import io.jshmem.NoMajorityException;
import io.jshmem.StartupException;
import io.jshmem.control.failure.MemberNotice;
import io.jshmem.control.swap.ComponentContainer;
import io.jshmem.internal.Host;
import io.jshmem.management.InfoReport;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.select.JobSetup;
import io.jshmem.runtime.select.SelectedComponents;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Rendezvous;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** Takes a PE from its settings into a job: it forms a new one, or rejoins a running one. */
final class Startup {
  private static final long RETRY_NANOS = 50_000_000;

  private final ComponentContainer container;
  private final JobSetup setup;
  private final ConfiguredJob job;
  private final SelectedComponents components;
  private final Deadline deadline;
  private final JoinThread<JoinedPe> thread;

  private Startup(ComponentContainer container, JobSetup setup, JoinThread<JoinedPe> thread) {
    this.thread = thread;
    this.container = container;
    this.setup = setup;
    this.job = setup.job();
    job.requireIdentity();
    this.components = SelectedComponents.of(setup.catalog(), job);
    this.deadline = Deadline.after(job.joinTimeout());
  }

  /**
   * Joins on a thread of its own.
   *
   * @param earlier this process's departures from jobs that must end before another can form
   * @param contacts the addresses of a running job's members, if the PE knows any
   * @param onArrival is run when the PE starts to wait for the others
   */
  static JoinedPe join(
      ComponentContainer container,
      Host host,
      List<Departure> earlier,
      List<String> contacts,
      Runnable onArrival) {
    return JoinThread.run(
        thread ->
            new Startup(container, container.setup(host), thread)
                .run(earlier, contacts, onArrival));
  }

  private JoinedPe run(List<Departure> earlier, List<String> known, Runnable onArrival) {
    earlier.forEach(this::awaitEnd);
    if (job.pe() == 0) {
      InfoReport.requested(setup.catalog(), job)
          .ifPresent(text -> job.host().log(System.Logger.Level.INFO, text));
    }
    onArrival.run();
    Teardown teardown = new Teardown(job);
    try {
      if (job.isOpen()) {
        return new OpenStartup(container, setup, components, deadline, thread).run(teardown);
      }
      Rendezvous rendezvous = teardown.add(components.bootstrap().join(job));
      JoinedPe pe = join(rendezvous, rendezvous.seesDeaths() ? List.of() : known, teardown);
      pe.peers.open();
      rendezvous.joined();
      job.log(
          System.Logger.Level.DEBUG,
          "joined the job '"
              + job.name()
              + "' of "
              + job.size()
              + " with "
              + components.names()
              + " and "
              + pe.transports.best());
      pe.open();
      return pe;
    } catch (NoMajorityException e) {
      teardown.run();
      throw new StartupException("PE " + job.pe() + " cannot start: " + e.getMessage(), e);
    } catch (RuntimeException | Error e) {
      teardown.run();
      throw e;
    }
  }

  private void awaitEnd(Departure departure) {
    thread.waitsFor(
        job,
        () ->
            Optional.of(
                "PEs " + departure.awaited() + " to close the job that this PE has closed"));
    if (!thread.interruptibly(() -> departure.await(deadline))) {
      throw new StartupException(
          "PEs "
              + departure.awaited()
              + " did not close the job within "
              + job.joinTimeout().toMillis()
              + " ms; PE "
              + job.pe()
              + " has closed it and still serves its memory, so it can join again only once all have closed. Keep its Shmem open, or raise job.join-timeout");
    }
    thread.waitsFor(job, Optional::empty);
  }

  private JoinedPe join(Rendezvous rendezvous, List<String> known, Teardown teardown) {
    Optional<JoinedPe> pe = rejoin(rendezvous, known, teardown);
    while (pe.isEmpty()) {
      thread.waitsFor(job, rendezvous::awaited);
      List<Map<String, String>> infos =
          thread.interruptibly(() -> rendezvous.exchange(SharedSettings.info(job, components)));
      if (!infos.isEmpty()) {
        SharedSettings.require(infos);
        return new Bootstrap(setup, components, rendezvous, teardown).run(container);
      }
      List<MemberNotice> members = MemberNotice.among(rendezvous.notices());
      pe = rejoin(rendezvous, members.stream().map(MemberNotice::address).toList(), teardown);
      if (pe.isEmpty()) {
        // The job has changed meanwhile, or the notices are those of one that is over.
        thread.interruptibly(this::pause);
      }
    }
    return pe.get();
  }

  /** Makes one attempt, and leaves nothing of it in the teardown unless it succeeds. */
  private Optional<JoinedPe> rejoin(
      Rendezvous rendezvous, List<String> contacts, Teardown teardown) {
    if (contacts.isEmpty()) {
      return Optional.empty();
    }
    thread.waitsFor(
        job,
        () -> Optional.of("the members to let it rejoin the running job '" + job.name() + "'"));
    int opened = teardown.size();
    Rejoin attempt =
        new Rejoin(
            setup, components.consensus(), container, rendezvous, contacts, deadline, teardown);
    Optional<JoinedPe> pe = thread.interruptibly(attempt::run);
    if (pe.isEmpty()) {
      teardown.runDownTo(opened);
    }
    return pe;
  }

  private boolean pause() {
    Rejoin.requireTime(job, deadline, false);
    LockSupport.parkNanos(RETRY_NANOS);
    return true;
  }
}
