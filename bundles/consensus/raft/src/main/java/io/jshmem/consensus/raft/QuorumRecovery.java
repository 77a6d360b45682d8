package io.jshmem.consensus.raft;

import io.jshmem.consensus.raft.NodeMessage.RecoveryReport;
import io.jshmem.consensus.raft.NodeMessage.RecoveryRequest;
import io.jshmem.spi.StateMachine.Member;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Ends a group that has lost so many voters that the rest are no majority.
 *
 * <p>The participants are the remaining voters. If the lost voters were a majority, they could have
 * committed entries alone, so the non-voters take part too. A node that knows of the loss stops its
 * group, and accepts entries only from members that are not lost, or from a later group.
 *
 * <p>The first participant coordinates. Once every participant has reported that it is at the
 * coordinator's position, none can advance any more. The coordinator then applies the rest of the
 * most complete Raft log and removes a lost voter, which ends the group. The others catch up with
 * it as usual. If the next group has no majority either, this repeats.
 *
 * <p>No ballots are needed, because a coordinator is replaced only when it is lost itself. The lost
 * voters are then a majority, so every node that has applied its decision takes part in the next
 * recovery.
 */
final class QuorumRecovery {
  private static final int RETRY_MILLIS = 100;

  private final History history;
  private final RaftPeers peers;
  private final Map<String, RecoveryReport> reports = new LinkedHashMap<>();
  private long round;
  private @Nullable Position roundPosition;
  private long roundLosses;
  private long askAt;

  QuorumRecovery(History history, RaftPeers peers) {
    this.history = history;
    this.peers = peers;
  }

  boolean isNeeded() {
    int lost = lostVoters();
    return lost > 0 && 2 * lost >= history.voters().size();
  }

  boolean acceptsEntriesFrom(RaftPeer peer) {
    return !peers.isLost(peer.address)
        && (!isNeeded() || history.isMember(peer.address) || followsLaterGroup(peer));
  }

  /**
   * If a later group has a leader, this one has ended already and needs no recovery. A node that
   * was cut off for long may know none of that group's members.
   */
  private boolean followsLaterGroup(RaftPeer peer) {
    return peer.status != null
        && peer.status.isMember()
        && peer.status.route().group() > history.base().index();
  }

  void receive(RaftPeer peer, RecoveryRequest request, @Nullable RaftGroup group) {
    if (peers.isLost(peer.address)) {
      return;
    }
    request.lost().forEach(peers::addLost);
    if (request.position().equals(history.position()) && isNeeded()) {
      peers.send(peer.address, report(request.round(), group));
    } else {
      peer.isOwedStatus = true;
    }
  }

  void receive(RaftPeer peer, RecoveryReport report) {
    if (report.round() == round) {
      reports.put(peer.address, report);
    }
  }

  /** Coordinates, if this node is the first participant. Returns whether the group has ended. */
  boolean coordinate(@Nullable RaftGroup group, long now) {
    // Once one voter is confirmed lost, also count those that have certainly closed. Otherwise
    // they could keep the rest from being a majority for ever.
    if (lostVoters() > 0 && !isNeeded()) {
      history.voters().stream().filter(peers::hasEnded).forEach(peers::addLost);
    }
    if (!isNeeded()) {
      return false;
    }
    boolean forks = 2 * lostVoters() > history.voters().size();
    List<String> participants = participants(forks);
    if (participants.isEmpty() || !participants.getFirst().equals(peers.self())) {
      return false;
    }
    if (!history.position().equals(roundPosition) || roundLosses != peers.losses()) {
      round++;
      roundPosition = history.position();
      roundLosses = peers.losses();
      reports.clear();
      reports.put(peers.self(), report(round, group));
      askAt = now;
    }
    participants.removeAll(reports.keySet());
    if (participants.isEmpty()) {
      decide(forks);
      reports.clear();
      return true;
    }
    if (now >= askAt) {
      askAt = now + RETRY_MILLIS;
      NodeMessage request =
          new RecoveryRequest(round, history.position(), peers.lostMembers(history));
      for (String address : participants) {
        peers.send(address, request);
        peers.get(address).isOwedStatus = true;
      }
    }
    return false;
  }

  private int lostVoters() {
    if (peers.losses() == 0) {
      return 0;
    }
    int lost = 0;
    for (String voter : history.voters()) {
      lost += peers.isLost(voter) ? 1 : 0;
    }
    return lost;
  }

  private List<String> participants(boolean includesNonVoters) {
    List<String> participants = new ArrayList<>(history.voters());
    for (Member member : history.members()) {
      if (includesNonVoters && !member.isVoter()) {
        participants.add(member.address());
        if (peers.hasEnded(member.address())) {
          peers.addLost(member.address());
        }
      }
    }
    participants.removeIf(peers::isLost);
    return participants;
  }

  private RecoveryReport report(long number, @Nullable RaftGroup group) {
    return group == null
        ? new RecoveryReport(number, 0, 0, List.of())
        : group.report(number, history.position().index());
  }

  private void decide(boolean forks) {
    Position base = history.base();
    long start = history.position().index();
    RecoveryReport best =
        reports.values().stream()
            .max(
                Comparator.comparingInt(RecoveryReport::lastTerm)
                    .thenComparingLong(RecoveryReport::lastIndex))
            .orElseThrow();
    // If an entry of the tail ends the group, the next group may be running already.
    for (int i = 0; base.equals(history.base()); i++) {
      RaftEntry next = i < best.tail().size() ? best.tail().get(i) : nextRemoval();
      boolean isFirst = history.position().index() == start;
      history.apply(new RaftEntry(next.command(), next.endsGroup(), forks && isFirst));
    }
  }

  /** Non-voters go first, so that none that is lost is promoted in a lost voter's place. */
  private RaftEntry nextRemoval() {
    Member member =
        history.members().stream()
            .filter(candidate -> peers.isLost(candidate.address()))
            .min(Comparator.comparing(Member::isVoter))
            .orElseThrow();
    return new RaftEntry(history.removal(member), member.isVoter(), false);
  }
}
