package io.jshmem.consensus.raft;

import io.jshmem.consensus.raft.NodeMessage.Entries;
import io.jshmem.consensus.raft.NodeMessage.Fetch;
import io.jshmem.consensus.raft.NodeMessage.Proposals;
import io.jshmem.consensus.raft.NodeMessage.Raft;
import io.jshmem.consensus.raft.NodeMessage.ReadReply;
import io.jshmem.consensus.raft.NodeMessage.ReadRequest;
import io.jshmem.consensus.raft.NodeMessage.RecoveryReport;
import io.jshmem.consensus.raft.NodeMessage.RecoveryRequest;
import io.jshmem.consensus.raft.NodeMessage.SnapshotPart;
import io.jshmem.consensus.raft.NodeMessage.Status;
import io.jshmem.spi.StateMachine.Member;
import java.util.List;
import java.util.Random;

/**
 * A started node. It passes each message to the part of the protocol that handles it, and runs
 * those parts in order.
 */
final class RaftReplica {
  /** How long the runtime has to propose the removal of a lost member, before the leader does. */
  private static final int REMOVAL_DELAY_MILLIS = 1000;

  /** How long a member may be silent before a node that leaves stops waiting for it. */
  private static final int HAND_OVER_SILENCE_MILLIS = 3000;

  private static final int HAND_OVER_RETRY_MILLIS = 20;

  private final History history;
  private final RaftPeers peers;
  private final ProposalQueue proposals;
  private final Gossip gossip;
  private final QuorumRecovery recovery;
  private final GroupSequence groups;
  private final CatchUpClient client;
  private final CatchUpServer server;
  private final QuorumReads reads;
  private final SoleProposer proposer;
  private long removalAt;
  private long handOverAskedAt = RaftPeer.NEVER;

  RaftReplica(
      int pe,
      List<String> contacts,
      History history,
      RaftPeers peers,
      ProposalQueue proposals,
      Random random) {
    this.history = history;
    this.peers = peers;
    this.proposals = proposals;
    gossip = new Gossip(pe, contacts, history, peers);
    recovery = new QuorumRecovery(history, peers);
    proposer = new SoleProposer(peers);
    groups = new GroupSequence(history, peers, recovery, proposer, random);
    client = new CatchUpClient(history, peers, recovery);
    server = new CatchUpServer(history, peers);
    reads = new QuorumReads(history, peers, groups);
  }

  History history() {
    return history;
  }

  QuorumReads reads() {
    return reads;
  }

  void onOwnProposal() {
    proposer.onInterest(peers.self());
  }

  boolean isRestoring() {
    return client.isRestoring();
  }

  /** Returns how far the furthest node that this one has heard of is ahead. */
  long lag() {
    long own = history.position().index();
    return peers.all().stream()
        .mapToLong(peer -> peer.status == null ? 0 : peer.status.position().index() - own)
        .reduce(0, Math::max);
  }

  void close() {
    client.close();
    server.close();
  }

  long leaderChanges() {
    return gossip.routeChanges();
  }

  boolean isDue(long now) {
    RaftGroup group = groups.running();
    return group != null && group.isDue(now);
  }

  void receive(String sender, NodeMessage message, long now) {
    groups.advance(now);
    RaftPeer peer = peers.get(sender);
    // After a silence, tell the peer at once that its messages arrive again.
    peer.isOwedStatus |= !peer.isHeard(now);
    peer.heardAt = now;
    switch (message) {
      case Raft raft -> groups.receive(raft, now);
      case Status status -> gossip.receive(peer, status, now);
      case Proposals batch -> {
        proposer.onProposal(sender);
        batch.commands().forEach(c -> proposals.add(c, batch.hopsLeft(), now));
      }
      case Fetch fetch -> peer.pendingFetch = fetch;
      case Entries entries -> client.receive(peer, entries);
      case SnapshotPart part -> client.receive(peer, part, now);
      case ReadRequest request -> {
        proposer.onInterest(sender);
        reads.receive(peer, request);
      }
      case ReadReply reply -> reads.receive(peer, reply);
      case RecoveryRequest request -> recovery.receive(peer, request, groups.current());
      case RecoveryReport report -> recovery.receive(peer, report);
    }
  }

  /** Does all that is due after the messages that have arrived. */
  void step(long now) {
    groups.advance(now);
    while (recovery.coordinate(groups.current(), now)) {
      groups.advance(now);
    }
    proposals.dropOld(now);
    lead(now);
    RaftGroup group = groups.running();
    if (gossip.chooseRoute(group, now)) {
      proposals.leaderChanged();
    }
    RaftPeer nextHop = gossip.nextHop();
    if (nextHop != null) {
      proposals.forwardTo(nextHop.address, peers);
    }
    reads.flush(now);
    server.flush(now);
    gossip.flush(now);
    // A node that has left fetches nothing more, so that the others can reach its position.
    if (handOverAskedAt == RaftPeer.NEVER || history.isMember(peers.self())) {
      boolean isFedByRaft =
          group != null && nextHop != null && nextHop.address.equals(group.leader());
      client.flush(isFedByRaft ? null : nextHop, now);
    }
  }

  /** Returns whether the members that can be reached have applied what this node has. */
  boolean handOver(long now) {
    boolean asks = now - handOverAskedAt >= HAND_OVER_RETRY_MILLIS;
    boolean isDone = true;
    for (Member member : history.members()) {
      String address = member.address();
      if (address.equals(peers.self()) || peers.isLost(address) || peers.isVacant(address, now)) {
        continue;
      }
      RaftPeer peer = peers.get(address);
      Status status = peer.status;
      // Just after the start, a member may not have had the time to be heard.
      boolean isReachable = now - Math.max(0, peer.heardAt) < HAND_OVER_SILENCE_MILLIS;
      if (isReachable && (status == null || history.position().isAheadOf(status.position()))) {
        isDone = false;
        if (asks && status != null && handOverAskedAt == RaftPeer.NEVER) {
          // Send them unrequested, so that a paused member finds them when it resumes.
          server.sendEntries(peer, status.position(), now);
        }
      }
    }
    if (asks && !isDone) {
      handOverAskedAt = now;
      gossip.askMembers(now);
    }
    return isDone;
  }

  /** Runs the Raft group, and appends the waiting commands if this node leads. */
  private void lead(long now) {
    RaftGroup group = groups.running();
    if (group != null) {
      group.setTime(now);
      group.runTimers(now, peers::isGone);
    }
    proposeRemovals(group != null && group.isLeader(), now);
    // A voter that is alone commits at once, and may fill one group after another.
    while (group != null) {
      if (group.isLeader()) {
        proposals.appendTo(group);
      }
      groups.advance(now);
      group = groups.running() == group ? null : groups.running();
    }
  }

  /** Proposes to remove lost members if the runtime has not, since their votes are ignored. */
  private void proposeRemovals(boolean isLeader, long now) {
    if (!isLeader || peers.lostMembers(history).isEmpty()) {
      removalAt = now + REMOVAL_DELAY_MILLIS;
    } else if (now >= removalAt) {
      removalAt = now + REMOVAL_DELAY_MILLIS;
      for (Member member : history.members()) {
        if (peers.isLost(member.address())) {
          proposals.add(history.removal(member), 0, now);
        }
      }
    }
  }
}
