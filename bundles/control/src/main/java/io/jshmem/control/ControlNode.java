package io.jshmem.control;

import static java.util.Objects.requireNonNull;

import io.jshmem.HeapExhaustedException;
import io.jshmem.NoMajorityException;
import io.jshmem.PeerFailedException;
import io.jshmem.ShmemException;
import io.jshmem.spi.Consensus;
import io.jshmem.spi.ConsensusComponent.FaultModel;
import io.jshmem.spi.Rendezvous;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One PE's part in the control plane: it proposes commands, and reconciles the PE with the state.
 * It reacts to the state and not to single entries, so restoring a snapshot works like applying the
 * entries. It is for one thread at a time, unless a method says otherwise. Nothing here blocks.
 */
public final class ControlNode {
  /**
   * A node's settings, and its links to the thread that drives it.
   *
   * @param clock monotonic nanoseconds
   * @param wake asks for an early {@link #poll}, from any thread
   * @param hostClaim see {@link Rendezvous#hostClaim}
   */
  public record Setup(
      int pe,
      FaultModel faults,
      Timeouts timeouts,
      LongSupplier clock,
      Runnable wake,
      Supplier<Optional<Rendezvous.HostClaim>> hostClaim) {}

  /** The parts that exist only after {@link #attach}. */
  private record Attached(Effects effects, FailureDetector detector, Participant participant) {}

  private final Setup setup;
  private final Consensus consensus;
  private final JobState state;
  private final MemberTable members;
  private final RequestQueue requests;
  private final ReadBarriers reads;
  private final Lease lease;
  private final Map<MemberId, Member.Status> departures = new HashMap<>();
  private @Nullable JoinAttempt attempt;
  private @Nullable Attached attached;
  private @Nullable MemberId self;
  private List<Member> notifiedMembers = List.of();
  private long followedIndex = -1;
  private long followedChanges = -1;
  private long nextTick;
  private long leaderChanges;
  private boolean hasMajority = true;
  private boolean mayServe = true;
  private boolean isOut;

  /**
   * Starts applying the log to the state, which has the initial members, or is empty for a rejoin.
   */
  public ControlNode(Setup setup, Consensus consensus, JobState state) {
    this.setup = setup;
    this.consensus = consensus;
    this.state = state;
    this.members = state.memberTable();
    this.requests = new RequestQueue(consensus, state.sessions(), setup.wake);
    this.reads = new ReadBarriers(consensus, requests);
    this.lease =
        new Lease(
            setup.clock, setup.timeouts, setup.faults == FaultModel.PARTITION, setup.hostClaim);
    this.self = state.index() < 0 ? null : new MemberId(setup.pe, 0);
    this.nextTick = setup.clock.getAsLong();
    consensus.start(new StateMachineAdapter(state));
  }

  /** Starts an attempt to rejoin, for a node whose state was empty. The id must be unique. */
  public JoinAttempt join(String attemptId, String host) {
    attempt = new JoinAttempt(state, consensus, setup.pe, attemptId, host);
    return attempt;
  }

  /**
   * Connects the node to its PE. An initial member calls it before the first poll, and a PE that
   * rejoins before {@link JoinAttempt#caughtUp}.
   */
  public void attach(Effects effects) {
    attached =
        new Attached(
            effects,
            new FailureDetector(state, consensus, effects, requests, setup.timeouts, setup.pe),
            new Participant(state, effects, requests, setup.timeouts, consensus.address()));
    followedIndex = -1;
  }

  /** Thread-safe. */
  public Proposer proposer() {
    return requests;
  }

  /** Thread-safe. */
  public Lease lease() {
    return lease;
  }

  public JobState state() {
    return state;
  }

  /** Returns this PE's id, or nothing before it has become a member. */
  public Optional<MemberId> self() {
    return Optional.ofNullable(self);
  }

  /**
   * Does what is due, and returns whether there was any work. Call it at least every 20 ms, unless
   * it {@link #isAtRest} in a job that survives no failure.
   */
  public boolean poll() {
    boolean worked = requests.hasSubmissions();
    long now = setup.clock.getAsLong();
    if (self != null && attached != null && !isOut) {
      if (worked) {
        noteDepartures(attached.effects);
      }
      requests.send(self, now, isRefusing());
    }
    worked |= consensus.poll();
    // Read the clock again. Another member's lease must be counted from no earlier than the arrival
    // of its heartbeat.
    now = setup.clock.getAsLong();
    if (state.index() != followedIndex && state.index() >= 0 && !isOut) {
      followedIndex = state.index();
      follow(now);
    }
    reads.complete();
    if (now - nextTick >= 0 && !isOut) {
      // Polls come late, which must not stretch the ticks. After a pause, missed ticks are not made
      // up.
      nextTick = Math.max(nextTick - now, -Timeouts.TICK_NANOS / 2) + now + Timeouts.TICK_NANOS;
      tick(now);
    }
    return worked;
  }

  /**
   * Does only what gets requests and reads answered at once, for a thread of the program. The rest
   * is left to the next poll.
   */
  public void catchUp() {
    MemberId sender = self;
    if (sender == null || attached == null || isOut) {
      return;
    }
    if (requests.hasSubmissions()) {
      requests.send(sender, setup.clock.getAsLong(), isRefusing());
    }
    consensus.catchUp();
    // No reply may overtake the effects of an earlier entry, such as this PE's expulsion.
    if (isFollowed()) {
      requests.receive(setup.pe);
      reads.complete();
    }
  }

  /** Like {@link #catchUp}, for a thread that has seen messages arrive. Only while serving. */
  public void exchange() {
    consensus.poll();
    if (isFollowed()) {
      requests.receive(setup.pe);
      reads.complete();
      requests.send(requireNonNull(self), setup.clock.getAsLong(), isRefusing());
      consensus.catchUp();
    }
  }

  /** Returns whether this PE is a member, and has been polled as one. */
  public boolean isServing() {
    return followedChanges >= 0 && !isOut;
  }

  /** Returns whether this PE has acted on all entries but those for replicated objects. */
  public boolean isFollowed() {
    return followedChanges == state.controlChanges();
  }

  /** Returns whether a command of this PE is on its way into the log. */
  public boolean isAwaitingEntry() {
    return requests.hasUnapplied();
  }

  /** Returns whether commands wait to be proposed. */
  public boolean hasSubmissions() {
    return requests.hasSubmissions();
  }

  /** Like a {@linkplain Proposer#request request}, but it asks for no poll. Thread-safe. */
  public CompletableFuture<byte[]> enqueue(Command command) {
    return requests.enqueue(command);
  }

  /**
   * Returns a future that completes once this PE has applied every entry that was committed before
   * this call. It fails like a {@linkplain Proposer#request request}.
   */
  public CompletableFuture<?> readBarrier() {
    return isOut ? requests.request(new Command.Barrier()) : reads.add();
  }

  /** See {@link Consensus#lag}. */
  public OptionalLong lag() {
    return consensus.lag();
  }

  /** Removes a member that an operator has declared gone for good. */
  public void evict(Member member) {
    consensus.confirmDead(StateMachineAdapter.of(member));
    requests.submit(new Command.Ended(member.id(), "was evicted"));
  }

  /**
   * Removes this PE from the job, and so from the voters. It must not act as a member afterwards.
   */
  public void resign() {
    if (self != null) {
      requests.submit(new Command.Ended(self, Member.RESIGNED));
    } else if (attempt != null) {
      attempt.withdraw();
    }
  }

  /** Returns whether all that this PE has submitted is in the log, or cannot get there. */
  public boolean isIdle() {
    return requests.isIdle() || self == null || !hasMajority;
  }

  /** Returns whether nothing is under way that needs this PE or a time-out. */
  public boolean isAtRest() {
    return requests.isIdle() && !state.isWaiting();
  }

  /** Fails all requests, and ends the open round on this PE. */
  public void stop(Supplier<RuntimeException> cause) {
    isOut = true;
    lease.revoke();
    requests.close(cause);
    reads.sendThroughLog();
    if (attached != null) {
      attached.participant.finish();
    }
  }

  /** Returns the exception of a PE that has no majority. */
  public NoMajorityException noMajority() {
    if (hasMajority && members.listedHosts() > 0) {
      return new NoMajorityException(
          "there is no majority: the job needs a member on more than half of its "
              + members.listedHosts()
              + " listed hosts, and changes nothing shared until it has");
    }
    return new NoMajorityException(
        "there is no majority: PE "
            + setup.pe
            + " must reach more than half of the voters, PEs "
            + members.voters().map(Member::pe).toList()
            + ", and changes nothing shared until it does. Mend the network or start the missing"
            + " PE again; if its host is gone for good, run `jshmem evict JOB PE`");
  }

  @SuppressWarnings("ReferenceEquality") // The table makes a new list for each change.
  private void follow(long now) {
    if (attempt != null && !attempt.admission().isDone()) {
      attempt.follow().ifPresent(id -> self = id);
    }
    if (self == null || attached == null) {
      return;
    }
    if (!members.isLiving(self)) {
      lease.revoke();
      attached.effects.onMembers(members.all());
      stop(() -> new PeerFailedException(setup.pe, "PE " + setup.pe + " is out of the job"));
      return;
    }
    if (notifiedMembers != members.all()) {
      notifiedMembers = members.all();
      attached.effects.onMembers(notifiedMembers);
    }
    if (setup.faults == FaultModel.PARTITION) {
      // Renew only after the effects have run: a valid lease promises that this PE has acted on
      // every entry before its heartbeat.
      lease.onMembers(state);
      lease.renew(state, setup.pe);
    }
    attached.participant.follow();
    attached.detector.reportFenced(now);
    requests.receive(setup.pe);
    followedChanges = state.controlChanges();
  }

  private void tick(long now) {
    if (self == null || attached == null) {
      if (attempt != null) {
        attempt.tick();
      }
      return;
    }
    if (leaderChanges != consensus.leaderChanges()) {
      leaderChanges = consensus.leaderChanges();
      lease.sendAtNextTick();
    }
    MemberId sender = self;
    lease.tick(state.index()).ifPresent(heartbeat -> requests.propose(sender, heartbeat));
    hasMajority = !lease.isCutOff();
    if (mayServe == lease.isLost()) {
      mayServe = !mayServe;
      attached.effects.onMajority(mayServe);
    }
    reads.tick();
    requests.failRefused(() -> refusal(""));
    if (isRefusing()) {
      requests.failUnanswered(() -> refusal(". This call may still take effect"));
    }
    if (setup.faults != FaultModel.NONE) {
      attached.detector.tick(now, hasMajority);
      // What the detector has submitted is proposed only in the next poll.
      lease.suspend(attached.detector.hasAskedToBeExpelled());
    }
    attached.participant.tick(hasMajority);
    if (state.isWaiting()) {
      noteDepartures(attached.effects);
    }
  }

  private boolean isRefusing() {
    return !hasMajority || consensus.problem().isPresent();
  }

  private ShmemException refusal(String outcome) {
    return consensus
        .problem()
        .<ShmemException>map(problem -> new HeapExhaustedException(problem + outcome))
        .orElseGet(() -> new NoMajorityException(noMajority().getMessage() + outcome));
  }

  /**
   * Proposes the departures that this PE has seen. A PE that closes only sets a flag in its peers'
   * memory, so that a job's normal end needs no log entries.
   */
  private void noteDepartures(Effects effects) {
    for (Member member : members.all()) {
      if (member.isListening()) {
        Member.Status status = effects.departure(member.id());
        if (status.compareTo(member.status()) > 0
            && departures.put(member.id(), status) != status) {
          requests.submit(new Command.Departed(member.id(), status));
        }
      }
    }
  }
}
