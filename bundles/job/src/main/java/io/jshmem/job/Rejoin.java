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
import io.jshmem.control.driver.LogReplies;
import io.jshmem.control.failure.MemberNotice;
import io.jshmem.control.rejoin.AdmissionSteps;
import io.jshmem.control.rejoin.HeapExchange;
import io.jshmem.control.rejoin.RejoinInfo;
import io.jshmem.control.routing.RoutePlan;
import io.jshmem.control.swap.ComponentContainer;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.pe.Incarnation;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.select.JobSetup;
import io.jshmem.runtime.select.SelectedComponents;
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
  private static final Duration CONTACT_TIMEOUT = Duration.ofSeconds(5);

  /**
   * If a step fails here, how long to wait for the members to abort the attempt. They do if the
   * cause was a member's failure, and the PE then tries again.
   */
  private static final Duration ABORT_GRACE = Duration.ofSeconds(2);

  private final JobSetup given;
  private final Rendezvous rendezvous;
  private final Deadline deadline;
  private final Teardown teardown;
  private final String attemptId = UUID.randomUUID().toString();
  private final Deadline contact = Deadline.after(CONTACT_TIMEOUT);
  private final ComponentContainer container;
  private final SharedState state;
  private final ControlThread log;
  private final JoinAttempt attempt;

  Rejoin(
      JobSetup setup,
      ConsensusComponent consensus,
      ComponentContainer container,
      Rendezvous rendezvous,
      List<String> contacts,
      Deadline deadline,
      Teardown teardown) {
    this.given = setup;
    this.rendezvous = rendezvous;
    this.deadline = deadline;
    this.teardown = teardown;
    this.container = container;
    this.state =
        SharedState.open(setup.job(), consensus, container, rendezvous, contacts, teardown);
    this.log = state.log();
    this.attempt =
        log.load(new JobState(state.names(), state.objects()))
            .join(attemptId, PeResources.host(rendezvous));
  }

  /** Returns the PE, or nothing if the job has changed or ended and a new attempt is due. */
  Optional<JoinedPe> run() {
    try (HeapExchange heaps = HeapExchange.listen(attemptId)) {
      log.start();
      return Optional.of(run(heaps));
    } catch (JoinAttempt.AbortedException e) {
      log.resign();
      return Optional.empty();
    } catch (RuntimeException e) {
      log.resign();
      throw e;
    }
  }

  /** Returns whether the job has another member with this PE's number. */
  boolean isTaken() {
    return attempt.isTaken();
  }

  private JoinedPe run(HeapExchange heaps) {
    JoinAttempt.JoinResponse response = await(attempt.response());

    SortedMap<Integer, RejoinInfo> others = new TreeMap<>();
    response.reports().forEach((other, report) -> others.put(other, RejoinInfo.of(report)));
    Map<String, String> shared = new HashMap<>(others.firstEntry().getValue().shared());
    String jobId = requireNonNull(shared.remove(RejoinInfo.JOB_ID));
    ConfiguredJob job =
        SharedSettings.allowRaisedSizes(
            given.job().with(given.job().settings().overriddenBy(response.settings())), shared);
    JobSetup setup = new JobSetup(given.catalog(), job);
    SelectedComponents components = SelectedComponents.of(setup.catalog(), job);
    SharedSettings.requireSame(
        others.firstKey(), shared, job.pe(), SharedSettings.info(job, components));
    // Ask for room for one PE only: the others on this host have already taken theirs.
    PeResources resources =
        PeResources.prepare(setup, components, container, rendezvous, state, 1, teardown);
    resources.regions().unlink();
    JoinedPe joined = catchUp(resources, jobId, response, others, heaps);
    joined.peers.start();
    await(attempt.admission());
    joined.nameLifecycle.start();
    // An open job may need this PE's notice and its host before it has a majority.
    if (!job.isOpen()) {
      log.requireMajority();
      joined.objects.replicated.offerStore();
      joined.objects.replicated.start(this::pause);
    }
    joined.mode.onJoined(job.host());
    return joined;
  }

  private JoinedPe catchUp(
      PeResources resources,
      String jobId,
      JoinAttempt.JoinResponse response,
      Map<Integer, RejoinInfo> others,
      HeapExchange heaps) {
    ConfiguredJob job = resources.job();
    RoutePlan plan = null;
    try {
      heaps.receive();
      heaps.send(resources.regions().openHeaps(_ -> false));
      MembershipView members = viewOf(response.members(), response.id());
      others.forEach(
          (other, theirs) ->
              resources.regions().mapLate(other, members.of(other).incarnation(), theirs.heap()));
      JoinedPe joined = new JoinedPe(resources, jobId, members, teardown);
      plan = joined.transports.plan(job, resources.components().transports(), true);
      List<Map<String, String>> infos = new ArrayList<>(Collections.nCopies(job.size(), Map.of()));
      others.forEach((other, theirs) -> infos.set(other, theirs.transports()));
      infos.set(job.pe(), plan.start());
      if (Round.needAllTransports(infos)) {
        infos.set(job.pe(), plan.startAll());
      }
      plan.connect(infos, joined.needsTransportAtomics());
      // Probe now: once this PE is a member, a broken link of its own could get a healthy member
      // expelled.
      plan.probe(job.get(Parameters.ROUTE_TIMEOUT).dividedBy(2));
      plan.commit();
      Map<String, String> lost =
          joined.nameLifecycle.catchUp(
              others.values().stream().map(RejoinInfo::names).toList(), log, state.names());
      Map<String, String> shared =
          Map.of(RejoinInfo.INCARNATION, Integer.toString(response.id().incarnation()));
      attempt.caughtUp(
          new RejoinInfo(shared, resources.regions().info(), lost, joined.transports.info())
              .report());
      return joined;
    } catch (RuntimeException e) {
      Optional.ofNullable(plan).ifPresent(RoutePlan::finish);
      for (Deadline grace = Deadline.after(ABORT_GRACE); !grace.hasExpired(); pause()) {
        if (attempt.admission().isDone()) {
          await(attempt.admission());
        }
      }
      throw new StartupException(
          "PE "
              + job.pe()
              + " cannot rejoin: "
              + (e instanceof ShmemException ? e.getMessage() : e),
          e);
    }
  }

  /** Returns the membership view that this PE will have once it is admitted. */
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
          || (rendezvous.seesDeaths() && MemberNotice.among(rendezvous.notices()).isEmpty())
          || hasLostNumber()) {
        throw new JoinAttempt.AbortedException();
      }
      pause();
    }
    if (step.state() == Future.State.FAILED) {
      throw (RuntimeException) step.exceptionNow();
    }
    return step.resultNow();
  }

  /** In an open job across hosts, two PEs may choose the same free number. */
  private boolean hasLostNumber() {
    if (!given.job().isOpen() || rendezvous.seesDeaths() || !attempt.isTaken()) {
      return false;
    }
    int host =
        LogReplies.join(log.read(job -> job.memberTable().representedHost(given.job().pe())));
    return rendezvous.hostClaim().filter(claim -> claim.host() == host).isEmpty();
  }

  private void pause() {
    requireTime(given.job(), deadline, attempt.isTaken());
    LockSupport.parkNanos(PAUSE_NANOS);
  }

  /** Throws if the deadline has expired, or the thread is interrupted. */
  static void requireTime(Job job, Deadline deadline, boolean isTaken) {
    if (Thread.currentThread().isInterrupted()) {
      throw new StartupException(who(job) + " was interrupted while joining the job");
    }
    if (deadline.hasExpired()) {
      throw new StartupException(
          "the job '"
              + job.name()
              + "' is running, and did not let "
              + who(job)
              + (job.isOpen() ? " join" : " rejoin")
              + " within "
              + job.joinTimeout().toMillis()
              + " ms; "
              + (isTaken
                  ? "it still has a PE of that number, so give each PE its own job.pe, and each job its own job.name. If that PE's host is gone, see `jshmem evict`"
                  : "see that no PE is paused or cut off, or raise job.join-timeout"));
    }
  }

  private static String who(Job job) {
    return job.isOpen() ? "this PE" : "PE " + job.pe();
  }
}
