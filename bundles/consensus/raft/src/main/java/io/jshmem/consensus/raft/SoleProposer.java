package io.jshmem.consensus.raft;

/**
 * Tells the leader when one node has made all recent proposals. If that is one of three voters, it
 * and the leader are a majority. Then the third voter can be sent the entries in batches, and the
 * proposer's answer can wait for its next proposal, so a command takes two messages and not five.
 */
final class SoleProposer {
  /** Nodes that take turns never get this far, and so never wait for a message that is held. */
  private static final int STREAK = 4;

  private final RaftPeers peers;
  private String latest = "";
  private int count;

  SoleProposer(RaftPeers peers) {
    this.peers = peers;
  }

  void onProposal(String node) {
    onInterest(node);
    count = Math.min(count + 1, STREAK);
  }

  /** Called when a node needs the latest entries. */
  void onInterest(String node) {
    if (!node.equals(latest)) {
      if (count == STREAK) {
        peers.release();
      }
      latest = node;
      count = 0;
    }
  }

  /** Returns its address, or an empty text if there is none. */
  String address() {
    return count == STREAK ? latest : "";
  }
}
