package io.jshmem.consensus.raft;

import io.jshmem.consensus.raft.History.Snapshot;
import io.jshmem.consensus.raft.NodeMessage.Entries;
import io.jshmem.consensus.raft.NodeMessage.Fetch;
import io.jshmem.consensus.raft.NodeMessage.SnapshotChunk;
import java.util.Arrays;
import java.util.List;

/**
 * Sends other nodes what this one has applied. Each request gets one response, as soon as there is
 * something to send, so nothing piles up for a paused node.
 */
final class CatchUpServer {
  private final History history;
  private final RaftPeers peers;
  private final RepeatFilter repeats = new RepeatFilter();

  CatchUpServer(History history, RaftPeers peers) {
    this.history = history;
    this.peers = peers;
  }

  /** Answers the requests that can be answered. */
  void flush(long now) {
    for (RaftPeer peer : peers.all()) {
      Fetch fetch = peer.pendingFetch;
      Snapshot snapshot = peer.snapshot;
      if (snapshot != null
          && (now - peer.heardAt > CatchUpClient.TRANSFER_TIMEOUT_MILLIS
              || (peer.status != null && !snapshot.position().isAheadOf(peer.status.position()))
              || (fetch != null && !snapshot.position().isAheadOf(fetch.position())))) {
        peer.snapshot = null;
      }
      if (fetch != null && history.position().isAheadOf(fetch.position())) {
        peer.pendingFetch = null;
        if (!sendEntries(peer, fetch.position(), now)) {
          sendChunk(peer, fetch);
        }
      }
    }
  }

  /** Sends the next entries after a position, if this node still has them. */
  boolean sendEntries(RaftPeer peer, Position after, long now) {
    List<RaftEntry> entries = history.entriesAfter(after, NodeMessage.BATCH_BYTES);
    if (entries == null) {
      return false;
    }
    // Only the last entry of a batch can be large.
    if (repeats.admits(List.of(peer.address, after), entries.getLast().command().length, now)) {
      peers.send(peer.address, new Entries(after, entries));
    }
    return true;
  }

  private void sendChunk(RaftPeer peer, Fetch fetch) {
    Snapshot snapshot = peer.snapshot != null ? peer.snapshot : latestSnapshot();
    peer.snapshot = snapshot;
    byte[] state = snapshot.state();
    boolean resumes = fetch.snapshotIndex() == snapshot.position().index();
    int from = resumes ? Math.clamp(fetch.offset(), 0, state.length) : 0;
    byte[] bytes =
        Arrays.copyOfRange(
            state, from, from + Math.min(NodeMessage.BATCH_BYTES, state.length - from));
    peers.send(
        peer.address,
        new SnapshotChunk(snapshot.position(), snapshot.base(), state.length, from, bytes));
  }

  /** Nodes that ask at the same position share one copy. */
  private Snapshot latestSnapshot() {
    for (RaftPeer peer : peers.all()) {
      if (peer.snapshot != null && peer.snapshot.position().equals(history.position())) {
        return peer.snapshot;
      }
    }
    return history.snapshot();
  }
}
