package io.jshmem.consensus.raft;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Keeps this node in the {@link RaftGroup} that its history calls for, and applies its entries. */
final class GroupSequence {
  private static final int MAX_EARLY_MESSAGES = 16;

  private final History history;
  private final RaftPeers peers;
  private final QuorumRecovery recovery;
  private final SoleProposer proposer;
  private final Random random;

  /**
   * Messages of a group that this node has not begun yet. Dropping them would delay the election.
   */
  private final ArrayDeque<NodeMessage.Raft> early = new ArrayDeque<>();

  private @Nullable Position base;
  private @Nullable RaftGroup group;

  GroupSequence(
      History history,
      RaftPeers peers,
      QuorumRecovery recovery,
      SoleProposer proposer,
      Random random) {
    this.proposer = proposer;
    this.history = history;
    this.peers = peers;
    this.recovery = recovery;
    this.random = random;
  }

  /** Returns the present group, if this node is a voter in it. */
  @Nullable RaftGroup current() {
    return group;
  }

  /** Returns the present group, unless this node must no longer act in it. */
  @Nullable RaftGroup running() {
    return recovery.isNeeded() || peers.isLost(peers.self()) ? null : group;
  }

  void receive(NodeMessage.Raft message, long now) {
    if (peers.isLost(((Voter) message.message().getSender()).address())) {
      return;
    }
    RaftGroup running = running();
    if (running != null && running.base().equals(message.base())) {
      running.setTime(now);
      running.handle(message);
    } else if (message.base().index() > history.base().index()) {
      early.add(message);
      if (early.size() > MAX_EARLY_MESSAGES) {
        early.remove();
      }
    }
  }

  /** Applies what is committed, and changes to the next group when one has ended. */
  void advance(long now) {
    while (true) {
      if (!history.base().equals(base)) {
        begin(now);
      }
      RaftGroup running = running();
      RaftEntry entry = running == null ? null : running.takeCommitted(history.position().index());
      if (entry == null) {
        return;
      }
      history.apply(entry);
    }
  }

  private void begin(long now) {
    // The last leader knows first that its group has ended, and is known to reach a majority.
    String lastLeader = group == null ? null : group.leader();
    base = history.base();
    group = null;
    List<String> voters = history.voters();
    if (voters.contains(peers.self())) {
      List<String> living = voters.stream().filter(voter -> !peers.isGone(voter)).toList();
      int first = lastLeader == null ? 0 : Math.max(0, living.indexOf(lastLeader));
      group = new RaftGroup(base, voters, peers, proposer, random);
      group.start(living.indexOf(peers.self()) == first, now);
    }
    for (int i = early.size(); i > 0; i--) {
      NodeMessage.Raft message = early.remove();
      receive(message, now);
    }
  }
}
