package io.jshmem.control;

import io.jshmem.spi.Consensus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Watches the other members and proposes what it finds. It decides nothing: {@link Suspicions}
 * does, from what all have found.
 */
final class FailureDetector {
  /** So many of this PE's heartbeats show that the log works, and another's should have come. */
  private static final int OWN_HEARTBEATS = 3;

  /** What is known of one incarnation. */
  private static final class Peer {
    final MemberId id;
    long heartbeats;

    /** No earlier than it sent its last heartbeat in the log. */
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
  private final Set<MemberId> offers = new HashSet<>();
  private Command.Suspect said = Suspicions.NONE;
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
      Peer peer = listenTo(member, now);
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
    if (!silent.equals(said.silent()) || !disconnected.equals(said.disconnected())) {
      said = new Command.Suspect(silent, disconnected);
      proposer.submit(said);
    }
    reportFenced(now);
  }

  /** Returns whether this PE has asked to be expelled, for a link that is still broken. */
  boolean hasOfferedToGo() {
    offers.removeIf(other -> !members.isLiving(other));
    return !offers.isEmpty();
  }

  /** Reports once this PE uses none of those that have failed, and their leases have run out. */
  void reportFenced(long now) {
    if (fenced < members.lastFailure()
        && members
            .unfencedBy(me)
            .allMatch(member -> effects.isFenced(member) && !mayHaveLease(member, now))) {
      fenced = members.lastFailure();
      proposer.submit(new Command.Fenced(fenced));
    }
  }

  /** A link within a host breaks only for good, and then the loser alone asks. */
  private void askToArbitrate(Member other) {
    Member own = members.get(me);
    if (own.host().equals(other.host())) {
      if (state.suspicions().loser(own, other).pe() != me) {
        return;
      }
      offers.add(other.id());
    }
    proposer.submit(new Command.Arbitrate(other.id()));
  }

  private boolean mayHaveLease(Member member, long now) {
    return member.status() != Member.Status.ENDED
        && now - listenTo(member, now).heardAt < members.lastHeartbeat(member.pe()).leaseNanos();
  }

  private void reportEnd(Member member, Peer peer) {
    boolean isSeenHere = effects.hasEnded(member);
    if (isSeenHere) {
      consensus.vouchEnded(StateMachineAdapter.of(member));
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

  private Peer listenTo(Member member, long now) {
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
