package io.jshmem.consensus.raft;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;

/**
 * The other nodes that this one talks to, and the set of lost nodes, which will never act again.
 */
final class RaftPeers {
  private static final int FORGET_MILLIS = 10_000;

  /** Far more than a job has members. Those lost earliest were removed long ago. */
  private static final int MAX_LOST = 1 << 14;

  private final Network network;
  private final Map<String, RaftPeer> peers = new LinkedHashMap<>();
  private final SequencedSet<String> lost = new LinkedHashSet<>();
  private long losses;

  RaftPeers(Network network) {
    this.network = network;
  }

  String self() {
    return network.address();
  }

  RaftPeer get(String address) {
    return peers.computeIfAbsent(address, RaftPeer::new);
  }

  Collection<RaftPeer> all() {
    return peers.values();
  }

  void forgetSilent(long now) {
    peers.values().removeIf(peer -> now - peer.heardAt > FORGET_MILLIS);
  }

  void send(String address, NodeMessage message) {
    network.send(address, NodeMessageCodec.encode(message));
  }

  /** See {@link Network#sendLater}. */
  void sendLater(String address, NodeMessage message) {
    network.sendLater(address, NodeMessageCodec.encode(message));
  }

  void release() {
    network.release();
  }

  void addLost(String address) {
    if (lost.add(address)) {
      losses++;
      if (lost.size() > MAX_LOST) {
        lost.removeFirst();
      }
    }
  }

  /** Returns a number that rises with each node that is lost. */
  long losses() {
    return losses;
  }

  boolean isLost(String address) {
    return lost.contains(address);
  }

  /** Returns the addresses of the members that are lost. */
  List<String> lostMembers(History history) {
    return lost.isEmpty()
        ? List.of()
        : history.members().stream().map(m -> m.address()).filter(lost::contains).toList();
  }

  boolean hasEnded(String address) {
    return network.hasEnded(address);
  }

  boolean isGone(String address) {
    return isLost(address) || hasEnded(address);
  }

  /** Returns whether an address seems to have no node any more. A firewall can fake that. */
  boolean isVacant(String address, long now) {
    return hasEnded(address) || (network.refuses(address) && !get(address).isHeard(now));
  }

  void reconnect(String address) {
    network.reconnect(address);
  }
}
