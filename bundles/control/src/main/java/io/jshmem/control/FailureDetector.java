package io.jshmem.control;

import io.jshmem.spi.Consensus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Watches the other members and proposes its suspicions. It expels nobody: {@link Suspicions}
 * decides that, from the reports of all members.
 */
final class FailureDetector {
  /**
   * A peer counts as silent only after this many of this PE's own heartbeats have been committed,
   * which shows that the log works.
   */
  private static final int OWN_HEARTBEATS = 3;

  /** What is known of one incarnation. */
  private static final class Peer {
    final MemberId id;
    long heartbeats;

    /** When this PE saw the peer's last heartbeat, which is never before the peer sent it. */
    long heardAt;

    long ownHeartbeatsThen;
    long silentTicks;
    long brokenTicks;
    boolean isReported;

    Peer(MemberId id, long now, long ownHeartbeats) {
      this.id = id;
      this.heardAt = now;
      this.ownHeartbeatsThen = ownHeartbeats;
    }
  }

  private final JobState state;
  private final MemberTable members;
  private final Consensus consensus;
  private final Effects effects;
  private final Proposer proposer;
  private final Timeouts timeouts;
  private final int me;
  private final Map<Integer, Peer> peers = new HashMap<>();
  private final Set<MemberId> askedToLeaveFor = new HashSet<>();
  private Command.Suspect lastReport = Suspicions.NONE;
  private long fenced;

  FailureDetector(
      JobState state,
      Consensus consensus,
      Effects effects,
      Proposer proposer,
      Timeouts timeouts,
      int me) {
    this.state = state;
    this.members = state.memberTable();
    this.consensus = consensus;
    this.effects = effects;
    this.proposer = proposer;
    this.timeouts = timeouts;
    this.me = me;
  }

  void tick(long now, boolean hasMajority) {
    List<MemberId> silent = new ArrayList<>();
    List<MemberId> disconnected = new ArrayList<>();
    for (Member member : members.all()) {
      if (member.pe() == me || !member.isListening()) {
        continue;
      }
      Peer peer = observe(member, now);
      // Once the log works again, the others need time to get their heartbeats in.
      peer.silentTicks = hasMajority ? peer.silentTicks + 1 : 0;
      reportEnd(member, peer);
      Effects.Link link = effects.link(member);
      if (link == Effects.Link.DISCONNECTED) {
        disconnected.add(member.id());
      } else if (hasMajority && (link == Effects.Link.SILENT || isSilentInLog(peer))) {
        silent.add(member.id());
      }
      boolean isBroken = hasMajority && state.suspicions().isBroken(members.get(me), member);
      peer.brokenTicks = isBroken ? peer.brokenTicks + 1 : 0;
      if (peer.brokenTicks > timeouts.arbitrationTicks()) {
        peer.brokenTicks = 0;
        askToArbitrate(member);
      }
    }
    if (!silent.equals(lastReport.silent()) || !disconnected.equals(lastReport.disconnected())) {
      lastReport = new Command.Suspect(silent, disconnected);
      proposer.submit(lastReport);
    }
    reportFenced(now);
  }

  /** Returns whether this PE has asked to be expelled, for a link that is still broken. */
  boolean hasAskedToBeExpelled() {
    askedToLeaveFor.removeIf(other -> !members.isLiving(other));
    return !askedToLeaveFor.isEmpty();
  }

  /**
   * Proposes {@link Command.Fenced} once this PE has fenced all failed members, and their leases
   * have expired.
   */
  void reportFenced(long now) {
    if (fenced < members.lastFailure()
        && members
            .unfencedBy(me)
            .allMatch(member -> effects.isFenced(member) && !mayHaveLease(member, now))) {
      fenced = members.lastFailure();
      proposer.submit(new Command.Fenced(fenced));
    }
  }

  /**
   * A link within one host only breaks for good, and then only the PE that would be expelled asks
   * for arbitration.
   */
  private void askToArbitrate(Member other) {
    Member own = members.get(me);
    if (own.host().equals(other.host())) {
      if (state.suspicions().loser(own, other).pe() != me) {
        return;
      }
      askedToLeaveFor.add(other.id());
    }
    proposer.submit(new Command.Arbitrate(other.id()));
  }

  private boolean mayHaveLease(Member member, long now) {
    return member.status() != Member.Status.ENDED
        && now - observe(member, now).heardAt < members.lastHeartbeat(member.pe()).leaseNanos();
  }

  private void reportEnd(Member member, Peer peer) {
    boolean isSeenHere = effects.hasEnded(member);
    if (isSeenHere) {
      consensus.confirmDead(StateMachineAdapter.of(member));
    }
    if (!peer.isReported && (isSeenHere || consensus.hasEnded(StateMachineAdapter.of(member)))) {
      peer.isReported = true;
      proposer.submit(new Command.Ended(member.id(), "has ended"));
    }
  }

  private boolean isSilentInLog(Peer peer) {
    return peer.silentTicks > timeouts.silenceTicks(peer.heartbeats)
        && members.heartbeats(me) - peer.ownHeartbeatsThen >= OWN_HEARTBEATS;
  }

  private Peer observe(Member member, long now) {
    Peer peer = peers.get(member.pe());
    if (peer == null || !peer.id.equals(member.id())) {
      peer = new Peer(member.id(), now, members.heartbeats(me));
      peers.put(member.pe(), peer);
    }
    if (peer.heartbeats != members.heartbeats(member.pe())) {
      peer.heartbeats = members.heartbeats(member.pe());
      peer.heardAt = now;
      peer.ownHeartbeatsThen = members.heartbeats(me);
      peer.silentTicks = 0;
    }
    return peer;
  }
}
