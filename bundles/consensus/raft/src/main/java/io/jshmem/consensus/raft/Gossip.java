package io.jshmem.consensus.raft;

import io.jshmem.consensus.raft.NodeMessage.Status;
import io.jshmem.spi.StateMachine.Member;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Exchanges {@link Status} messages between each node and each voter. From them a node learns who
 * is ahead of it, who is lost, and its route to the leader, which may pass through other nodes.
 */
final class Gossip {
  private static final int PERIOD_MILLIS = 400;

  private final History history;
  private final RaftPeers peers;
  private final List<String> contacts;
  private int joiningAs;
  private LeaderRoute route = LeaderRoute.NONE;
  private @Nullable RaftPeer nextHop;
  private long routeChanges;
  private long routedAt;
  private long dueAt;
  private Position sentBase;
  private long sentLosses;

  Gossip(int pe, List<String> contacts, History history, RaftPeers peers) {
    this.history = history;
    this.peers = peers;
    this.contacts = contacts;
    joiningAs = history.isEmpty() ? pe : -1;
    sentBase = history.base();
  }

  /** Returns the next node on the route to the leader, or null if this leads or has no route. */
  @Nullable RaftPeer nextHop() {
    return nextHop;
  }

  LeaderRoute route() {
    return route;
  }

  long routeChanges() {
    return routeChanges;
  }

  void receive(RaftPeer peer, Status status, long now) {
    peer.isOwedStatus |= status.wantsReply() || (peer.status == null && status.subscribes());
    peer.status = status;
    if (status.subscribes()) {
      peer.subscribedAt = now;
    }
    if (!peers.isLost(peer.address)) {
      status.lost().forEach(peers::addLost);
    }
  }

  /** Chooses the way to the leader, and returns whether there is a new one. */
  boolean chooseRoute(@Nullable RaftGroup group, long now) {
    LeaderRoute best = LeaderRoute.NONE;
    RaftPeer via = null;
    if (group != null && group.isLeader()) {
      best = new LeaderRoute(group.base().index(), group.term(), 0);
    } else {
      for (RaftPeer peer : peers.all()) {
        Status status = peer.statusIfLinked(now);
        if (status == null || status.route().group() < history.base().index()) {
          continue;
        }
        LeaderRoute offered = status.route().extended();
        if (offered.isBetterThan(best)
            && status.position().fork() >= history.position().fork()
            && !peers.isGone(peer.address)) {
          best = offered;
          via = peer;
        }
      }
    }
    boolean isNew = !best.equals(route);
    if (isNew) {
      dueAt = now;
    }
    boolean hasChanged = best.exists() && (isNew || via != nextHop);
    if (hasChanged) {
      routeChanges++;
    }
    if (best.exists()) {
      routedAt = now;
    }
    route = best;
    nextHop = via;
    return hasChanged;
  }

  /** Sends every member this node's status, and asks for theirs at once. */
  void askMembers(long now) {
    for (Member member : history.members()) {
      if (!member.address().equals(peers.self())) {
        send(peers.get(member.address()), true, true, now);
      }
    }
  }

  /** Sends the statuses that are due. */
  void flush(long now) {
    if (joiningAs >= 0 && history.isMember(peers.self())) {
      joiningAs = -1;
    }
    markReplacedAsLost(now);
    if (now >= dueAt || !sentBase.equals(history.base()) || sentLosses != peers.losses()) {
      dueAt = now + PERIOD_MILLIS;
      sentBase = history.base();
      sentLosses = peers.losses();
      sendToAll(now);
    }
    for (RaftPeer peer : peers.all()) {
      if (peer.isOwedStatus) {
        send(peer, false, false, now);
      }
    }
  }

  /** Marks a member as lost if its PE has restarted and its old address no longer answers. */
  private void markReplacedAsLost(long now) {
    List<String> replaced = new ArrayList<>(0);
    for (RaftPeer peer : peers.all()) {
      Status status = peer.status;
      if (status != null && status.joiningAs() >= 0 && peer.isHeard(now)) {
        for (Member member : history.members()) {
          if (member.pe() == status.joiningAs() && !member.address().equals(peer.address)) {
            replaced.add(member.address());
          }
        }
      }
    }
    for (String address : replaced) {
      if (!address.equals(peers.self()) && peers.isVacant(address, now)) {
        peers.addLost(address);
      }
    }
  }

  private void sendToAll(long now) {
    peers.forgetSilent(now);
    Set<String> wanted = new LinkedHashSet<>(history.voters());
    boolean isStalled = history.isEmpty() || now - routedAt > RaftPeer.SILENCE_MILLIS;
    if (isStalled || wanted.contains(peers.self()) || !peers.lostMembers(history).isEmpty()) {
      history.members().forEach(member -> wanted.add(member.address()));
    }
    if (history.voters().contains(peers.self())) {
      // Keep telling expelled nodes: one that was cut off for long may know no present member.
      history.expelled().stream().filter(address -> !peers.isGone(address)).forEach(wanted::add);
    }
    if (isStalled && joiningAs >= 0) {
      wanted.addAll(contacts);
    }
    if (nextHop != null) {
      wanted.add(nextHop.address);
    }
    wanted.remove(peers.self());
    wanted.forEach(peers::get);
    for (RaftPeer peer : peers.all()) {
      // A node that is far behind may know no present member, so it asks any node that contacts
      // it.
      boolean isWanted = wanted.contains(peer.address) || (!route.exists() && peer.isHeard(now));
      if (isWanted || now - peer.subscribedAt < RaftPeer.SILENCE_MILLIS) {
        send(peer, isWanted, false, now);
        if (peer.statusIfLinked(now) == null) {
          peers.reconnect(peer.address);
        }
      }
    }
  }

  private void send(RaftPeer peer, boolean subscribes, boolean wantsReply, long now) {
    peer.isOwedStatus = false;
    List<String> lost = peers.lostMembers(history);
    if (peers.isLost(peer.address) && !lost.contains(peer.address)) {
      // If it was evicted while it lived, it must stop even if it cannot follow this history.
      lost = new ArrayList<>(lost);
      lost.add(peer.address);
    }
    // Say which PE this replaces only while no leader is known. A job with a leader does not
    // need that, and a member that does not know yet that it was expelled must not take it as
    // a reason to go on alone.
    boolean isLeaderless = now - routedAt >= PERIOD_MILLIS;
    peers.send(
        peer.address,
        new Status(
            history.position(),
            route,
            isLeaderless ? joiningAs : -1,
            history.isMember(peers.self()),
            peer.isHeard(now),
            subscribes,
            wantsReply,
            lost));
  }
}
