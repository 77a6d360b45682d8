package io.jshmem.job;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.StartupException;
import io.jshmem.control.JobState;
import io.jshmem.control.JoinAttempt;
import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import io.jshmem.control.Round;
import io.jshmem.control.driver.ControlThread;
import io.jshmem.control.failure.MemberNotice;
import io.jshmem.control.rejoin.AdmissionSteps;
import io.jshmem.control.rejoin.HeapExchange;
import io.jshmem.control.rejoin.RejoinInfo;
import io.jshmem.control.routing.RoutePlan;
import io.jshmem.control.swap.Installation;
import io.jshmem.names.NameTable;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.pe.Incarnation;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.select.JobSetup;
import io.jshmem.runtime.select.SelectedComponents;
import io.jshmem.runtime.util.Teardown;
import io.jshmem.spi.ConsensusComponent;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

/**
 * One attempt to take a PE back into a running job, through that job's log. {@link AdmissionSteps}
 * is the members' side.
 */
final class Rejoin {
  private static final long PAUSE_NANOS = 10_000_000;

  /** How long the contacts get to answer, before the PE looks for others. */
  private static final Duration CONTACT = Duration.ofSeconds(5);

  /** How long the members get to notice that one of them has failed, if a step fails here. */
  private static final Duration DOUBT = Duration.ofSeconds(2);

  private final JobSetup given;
  private final Rendezvous rendezvous;
  private final Deadline deadline;
  private final Teardown teardown;
  private final String ticket = UUID.randomUUID().toString();
  private final Deadline contact = Deadline.after(CONTACT);
  private final NameTable names;
  private final ControlThread log;
  private final JoinAttempt attempt;

  Rejoin(
      JobSetup setup,
      ConsensusComponent consensus,
      Rendezvous rendezvous,
      List<String> contacts,
      Deadline deadline,
      Teardown teardown) {
    this.given = setup;
    this.rendezvous = rendezvous;
    this.deadline = deadline;
    this.teardown = teardown;
    this.names = PeResources.emptyNames(setup.job());
    this.log = teardown.add(new ControlThread(setup.job(), consensus, rendezvous, contacts));
    this.attempt = log.load(new JobState(names)).join(ticket, PeResources.host(rendezvous));
  }

  /** Returns the PE, or nothing if the job has changed or ended and a new attempt is due. */
  Optional<JoinedPe> run(Installation installation) {
    try (HeapExchange heaps = HeapExchange.listen(ticket)) {
      log.start();
      return Optional.of(run(installation, heaps));
    } catch (JoinAttempt.Dismissed e) {
      log.resign();
      return Optional.empty();
    } catch (RuntimeException e) {
      log.resign();
      throw e;
    }
  }

  private JoinedPe run(Installation installation, HeapExchange heaps) {
    JoinAttempt.Invitation invitation = await(attempt.invitation());
    ConfiguredJob job =
        new ConfiguredJob(given.job().settings().under(invitation.settings()), given.job().host());
    JobSetup setup = new JobSetup(given.catalog(), job);
    SelectedComponents components = SelectedComponents.of(setup.catalog(), job);
    SortedMap<Integer, RejoinInfo> others = new TreeMap<>();
    invitation.reports().forEach((other, report) -> others.put(other, RejoinInfo.of(report)));
    Map<String, String> terms = new HashMap<>(others.firstEntry().getValue().terms());
    String jobId = requireNonNull(terms.remove(RejoinInfo.JOB_ID));
    SharedSettings.requireSame(
        others.firstKey(), terms, job.pe(), SharedSettings.info(job, components));
    // What the other PEs of this host use is no longer counted as free.
    PeResources resources =
        PeResources.prepare(setup, components, installation, rendezvous, log, names, 1, teardown);
    resources.regions().unlink();
    JoinedPe joined = catchUp(resources, jobId, invitation, others, heaps);
    joined.peers.start();
    await(attempt.admission());
    log.requireMajority();
    joined.objects.names.persistence().start();
    joined.mode.onJoined(job.host());
    return joined;
  }

  private JoinedPe catchUp(
      PeResources resources,
      String jobId,
      JoinAttempt.Invitation invitation,
      Map<Integer, RejoinInfo> others,
      HeapExchange heaps) {
    ConfiguredJob job = resources.job();
    RoutePlan plan = null;
    try {
      heaps.receive();
      heaps.send(resources.regions().openHeaps(_ -> false));
      MembershipView members = viewOf(invitation.members(), invitation.id());
      others.forEach(
          (other, theirs) ->
              resources.regions().mapLate(other, members.of(other).incarnation(), theirs.heap()));
      JoinedPe joined = new JoinedPe(resources, jobId, members, teardown);
      plan = joined.transports.plan(job, resources.components().transports(), true);
      List<Map<String, String>> infos = new ArrayList<>(Collections.nCopies(job.size(), Map.of()));
      others.forEach((other, theirs) -> infos.set(other, theirs.transports()));
      infos.set(job.pe(), plan.start());
      if (Round.areTooLean(infos)) {
        infos.set(job.pe(), plan.startAll());
      }
      plan.connect(infos, joined.needsTransportsAtomics());
      // Or once in the job, its broken link might cost a sound member its place.
      plan.probe(job.get(Parameters.ROUTE_TIMEOUT).dividedBy(2));
      plan.commit();
      Map<String, String> lost =
          joined
              .objects
              .names
              .persistence()
              .catchUp(others.values().stream().map(RejoinInfo::names).toList());
      Map<String, String> terms =
          Map.of(RejoinInfo.INCARNATION, Integer.toString(invitation.id().incarnation()));
      attempt.caughtUp(
          new RejoinInfo(terms, resources.regions().info(), lost, joined.transports.info())
              .report());
      return joined;
    } catch (RuntimeException e) {
      Optional.ofNullable(plan).ifPresent(RoutePlan::finish);
      for (Deadline doubt = Deadline.after(DOUBT); !doubt.hasExpired(); pause()) {
        if (attempt.admission().isDone()) {
          await(attempt.admission());
        }
      }
      throw new StartupException(
          "PE "
              + job.pe()
              + " cannot return: "
              + (e instanceof ShmemException ? e.getMessage() : e),
          e);
    }
  }

  /** Returns the view of a PE that is about to take its place among these members. */
  private static MembershipView viewOf(List<Member> members, MemberId own) {
    return new MembershipView(
        own.pe(),
        members.stream()
            .map(
                member ->
                    member.pe() == own.pe()
                        ? new Incarnation(own.incarnation(), false)
                        : new Incarnation(member.id().incarnation(), member.hasFailed()))
            .toList());
  }

  private <T> T await(CompletableFuture<T> step) {
    while (!step.isDone()) {
      if ((!attempt.hasContact() && contact.nanosLeft() <= 0)
          || (rendezvous.seesDeaths() && MemberNotice.among(rendezvous.notices()).isEmpty())) {
        throw new JoinAttempt.Dismissed();
      }
      pause();
    }
    if (step.state() == Future.State.FAILED) {
      throw (RuntimeException) step.exceptionNow();
    }
    return step.resultNow();
  }

  private void pause() {
    requireTime(given.job(), deadline, attempt.isTaken());
    LockSupport.parkNanos(PAUSE_NANOS);
  }

  /** Throws if the PE has tried for long enough. */
  static void requireTime(Job job, Deadline deadline, boolean isTaken) {
    if (Thread.currentThread().isInterrupted()) {
      throw new StartupException("PE " + job.pe() + " was interrupted while returning to the job");
    }
    if (deadline.hasExpired()) {
      throw new StartupException(
          "the job '"
              + job.name()
              + "' is running, and did not let PE "
              + job.pe()
              + " return within "
              + job.joinTimeout().toMillis()
              + " ms; "
              + (isTaken
                  ? "it still has a PE of that number, so give each PE its own job.pe, and each job its own job.name. If that PE's host is gone, see `jshmem evict`"
                  : "see that no PE is paused or cut off, or raise job.join-timeout"));
    }
  }
}
