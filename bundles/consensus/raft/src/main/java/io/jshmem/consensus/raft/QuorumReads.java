package io.jshmem.consensus.raft;

import io.jshmem.consensus.raft.NodeMessage.ReadReply;
import io.jshmem.consensus.raft.NodeMessage.ReadRequest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds out in one round trip, and with no clock, how far this node must apply before a read. A
 * committed entry is in the logs of a majority of the voters. So it lies within the longest log of
 * any majority, unless an entry before it has changed the voters, and then the round starts again.
 */
final class QuorumReads {
  /** After this long a round gives way to the next, as its messages may be lost. */
  private static final int ROUND_MILLIS = 100;

  /**
   * A round first asks only the majority that was quickest, and the others at the first step after
   * this long.
   */
  private static final int PATIENCE_MILLIS = 2;

  /** One in so many rounds asks all, to find out who is quickest now. */
  private static final int ROUNDS_PER_SURVEY = 64;

  private final History history;
  private final RaftPeers peers;
  private final GroupSequence groups;
  private final Set<String> answered = new HashSet<>();
  private final List<String> unasked = new ArrayList<>();
  private List<String> voters = List.of();
  private boolean isWanted;
  private long round;
  private long completed;
  private long startedAt;
  private long longest;

  QuorumReads(History history, RaftPeers peers, GroupSequence groups) {
    this.history = history;
    this.peers = peers;
    this.groups = groups;
  }

  /** A round that is under way may have its answers from before this call, so the next counts. */
  long request() {
    isWanted = true;
    return round + 1;
  }

  long completed() {
    return completed;
  }

  void receive(RaftPeer peer, ReadRequest request) {
    peers.send(peer.address, new ReadReply(request.round(), endOfLog()));
  }

  void receive(RaftPeer peer, ReadReply reply) {
    if (reply.round() == round) {
      count(peer.address, reply.index());
    }
  }

  void flush(long now) {
    finishRound();
    if (isWanted && (completed == round || now - startedAt > ROUND_MILLIS)) {
      isWanted = false;
      round++;
      startedAt = now;
      startRound();
      finishRound();
    } else if (completed < round && (hasMajority() || now - startedAt > PATIENCE_MILLIS)) {
      // A request also makes a voter send what it has held back; see SoleProposer.
      unasked.forEach(voter -> peers.send(voter, new ReadRequest(round)));
      unasked.clear();
    }
  }

  private void startRound() {
    boolean asksAll =
        !hasMajority() || round % ROUNDS_PER_SURVEY == 0 || !voters.equals(history.voters());
    voters = history.voters();
    unasked.clear();
    for (String voter : voters) {
      if (voter.equals(peers.self())) {
        continue;
      }
      if (asksAll || answered.contains(voter)) {
        peers.send(voter, new ReadRequest(round));
      } else {
        unasked.add(voter);
      }
    }
    answered.clear();
    longest = 0;
    count(peers.self(), endOfLog());
  }

  private void finishRound() {
    if (completed < round && hasMajority() && history.position().index() >= longest) {
      if (voters.equals(history.voters())) {
        completed = round;
      } else {
        isWanted = true;
        startedAt = RaftPeer.NEVER;
      }
    }
  }

  private void count(String voter, long index) {
    if (!hasMajority() && voters.contains(voter) && !peers.isLost(voter) && answered.add(voter)) {
      longest = Math.max(longest, index);
    }
  }

  private boolean hasMajority() {
    return 2 * answered.size() > voters.size();
  }

  private long endOfLog() {
    RaftGroup group = groups.current();
    return Math.max(history.position().index(), group == null ? 0 : group.lastIndex());
  }
}
