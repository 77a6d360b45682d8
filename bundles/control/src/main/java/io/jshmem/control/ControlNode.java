package io.jshmem.control;

import io.jshmem.NoMajorityException;
import io.jshmem.PeerFailedException;
import io.jshmem.spi.Consensus;
import io.jshmem.spi.ConsensusComponent.FaultModel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One PE's part in the control plane: it proposes commands, and brings the PE in line with the
 * state. It compares the two and does not watch single entries, so a snapshot serves as well as
 * those. For the control thread, unless a method says otherwise; nothing here blocks.
 */
public final class ControlNode {
  /**
   * What a node is handed.
   *
   * @param clock monotonic nanoseconds
   * @param wake asks for an early {@link #poll}, from any thread
   */
  public record Setup(
      int pe, FaultModel faults, Timeouts timeouts, LongSupplier clock, Runnable wake) {}

  /** What only a PE that is built has. */
  private record Attached(Effects effects, FailureDetector detector, Participant participant) {}

  private final Setup setup;
  private final Consensus consensus;
  private final JobState state;
  private final MemberTable members;
  private final Outbox outbox;
  private final Lease lease;
  private final Map<MemberId, Member.Status> departures = new HashMap<>();
  private @Nullable JoinAttempt attempt;
  private @Nullable Attached attached;
  private @Nullable MemberId self;
  private List<Member> shown = List.of();
  private long followed = -1;
  private long nextTick;
  private long leaderChanges;
  private boolean hasMajority = true;
  private boolean isOut;

  /** Starts to feed the state, which has the founders as members or is empty. */
  public ControlNode(Setup setup, Consensus consensus, JobState state) {
    this.setup = setup;
    this.consensus = consensus;
    this.state = state;
    this.members = state.memberTable();
    this.outbox = new Outbox(consensus, state.sessions(), setup.wake);
    this.lease = new Lease(setup.clock, setup.timeouts, setup.faults == FaultModel.PARTITION);
    this.self = state.index() < 0 ? null : new MemberId(setup.pe, 0);
    this.nextTick = setup.clock.getAsLong();
    consensus.start(new StateMachineAdapter(state));
  }

  /** Asks to rejoin, for a node whose state was empty. The ticket must be unique. */
  public JoinAttempt join(String ticket, String host) {
    attempt = new JoinAttempt(state, consensus, setup.pe, ticket, host);
    return attempt;
  }

  /** Connects the PE: a founder before the first poll, and any other before it has caught up. */
  public void attach(Effects effects) {
    attached =
        new Attached(
            effects,
            new FailureDetector(state, consensus, effects, outbox, setup.timeouts, setup.pe),
            new Participant(state, effects, outbox, setup.timeouts, consensus.address()));
    followed = -1;
  }

  /** Thread-safe. */
  public Proposer proposer() {
    return outbox;
  }

  /** Thread-safe. */
  public Lease lease() {
    return lease;
  }

  public JobState state() {
    return state;
  }

  /** Returns who this PE is, once it has been a member. */
  public Optional<MemberId> self() {
    return Optional.ofNullable(self);
  }

  /** Does what is due, and returns whether there was any work. Call it at least every 20 ms. */
  public boolean poll() {
    boolean worked = outbox.hasSubmissions();
    long now = setup.clock.getAsLong();
    if (self != null && attached != null && !isOut) {
      if (worked) {
        noteDepartures(attached.effects);
      }
      outbox.send(self, now, hasMajority);
    }
    worked |= consensus.poll();
    // Read again, as the leases of others are counted from no earlier than their entries came.
    now = setup.clock.getAsLong();
    if (state.index() != followed && state.index() >= 0 && !isOut) {
      followed = state.index();
      follow(now);
    }
    if (now - nextTick >= 0 && !isOut) {
      // Polls come late, and that must not stretch the ticks. A pause must not add any.
      nextTick = Math.max(nextTick - now, -Timeouts.TICK_NANOS / 2) + now + Timeouts.TICK_NANOS;
      tick(now);
    }
    return worked;
  }

  /** Takes an operator's word that a member is gone for good. */
  public void evict(Member member) {
    consensus.vouchEnded(StateMachineAdapter.of(member));
    outbox.submit(new Command.Ended(member.id(), "was evicted"));
  }

  /**
   * Puts this PE out of the job, which hands its vote back. It must do nothing more as a member.
   */
  public void resign() {
    if (self != null) {
      outbox.submit(new Command.Ended(self, "has stopped"));
    } else if (attempt != null) {
      attempt.withdraw();
    }
  }

  /** Returns whether the log has all that this PE has submitted, or never will. */
  public boolean isIdle() {
    return outbox.isIdle() || self == null || !hasMajority;
  }

  /** Fails all requests, and ends the open round on this PE. */
  public void stop(Supplier<RuntimeException> cause) {
    isOut = true;
    lease.revoke();
    outbox.close(cause);
    if (attached != null) {
      attached.participant.finish();
    }
  }

  /** Returns the exception of a PE that has no majority. */
  public NoMajorityException noMajority() {
    return new NoMajorityException(
        "PE "
            + setup.pe
            + " has no majority: it must reach more than half of the voters, PEs "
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
    if (shown != members.all()) {
      shown = members.all();
      attached.effects.onMembers(shown);
    }
    if (setup.faults == FaultModel.PARTITION) {
      // Only after the effects: a lease vouches for all that was applied before its heartbeat.
      lease.onMembers(state);
      lease.renew(state, setup.pe);
    }
    attached.participant.follow();
    attached.detector.reportFenced(now);
    outbox.receive(setup.pe, now);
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
      lease.hurry();
    }
    MemberId sender = self;
    lease.tick().ifPresent(heartbeat -> outbox.propose(sender, heartbeat));
    if (hasMajority == lease.isLost()) {
      hasMajority = !hasMajority;
      attached.effects.onMajority(hasMajority);
    }
    outbox.failRefused(this::noMajority);
    if (!hasMajority) {
      outbox.failUnanswered(
          () ->
              new NoMajorityException(
                  noMajority().getMessage() + ". This call may still take effect"));
    }
    if (setup.faults != FaultModel.NONE) {
      attached.detector.tick(now, hasMajority);
      // What the detector has submitted is proposed only in the next poll.
      lease.suspend(attached.detector.hasOfferedToGo());
    }
    attached.participant.tick(hasMajority);
    if (state.isWaiting()) {
      noteDepartures(attached.effects);
    }
  }

  /** A PE that closes only says so in its peers' memory, so that a job's end needs no entries. */
  private void noteDepartures(Effects effects) {
    for (Member member : members.all()) {
      if (member.isListening()) {
        Member.Status status = effects.departure(member.pe());
        if (status.compareTo(member.status()) > 0
            && departures.put(member.id(), status) != status) {
          outbox.submit(new Command.Departed(member.id(), status));
        }
      }
    }
  }
}
