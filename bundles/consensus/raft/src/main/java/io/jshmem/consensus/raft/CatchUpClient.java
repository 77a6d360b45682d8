package io.jshmem.consensus.raft;

import io.jshmem.consensus.raft.History.Snapshot;
import io.jshmem.consensus.raft.NodeMessage.Entries;
import io.jshmem.consensus.raft.NodeMessage.Fetch;
import io.jshmem.consensus.raft.NodeMessage.SnapshotChunk;
import io.jshmem.consensus.raft.NodeMessage.Status;
import org.jspecify.annotations.Nullable;

/** Fetches committed entries, or a snapshot, when no Raft leader sends them to this node. */
final class CatchUpClient {
  static final int TRANSFER_TIMEOUT_MILLIS = 3000;
  private static final int RETRY_MILLIS = 400;

  /** A snapshot that is arriving. */
  private static final class Download {
    final RaftPeer source;
    final Snapshot snapshot;
    int received;
    long progressAt;

    Download(RaftPeer source, SnapshotChunk first) {
      this.source = source;
      snapshot = new Snapshot(first.position(), first.base(), new byte[first.size()]);
    }
  }

  private final History history;
  private final RaftPeers peers;
  private final QuorumRecovery recovery;
  private @Nullable Download download;

  CatchUpClient(History history, RaftPeers peers, QuorumRecovery recovery) {
    this.history = history;
    this.peers = peers;
    this.recovery = recovery;
  }

  /**
   * Sends the requests that are due.
   *
   * @param feeder a node that should always hold a request, so that new entries arrive at once
   */
  void flush(@Nullable RaftPeer feeder, long now) {
    Position position = history.position();
    Download current = download;
    if (current != null
        && now - current.progressAt < TRANSFER_TIMEOUT_MILLIS
        && current.snapshot.position().isAheadOf(position)
        && !peers.isGone(current.source.address)) {
      long index = current.snapshot.position().index();
      ask(current.source, new Fetch(position, index, current.received), now);
      return;
    }
    download = null;
    RaftPeer furthest = null;
    Position reach = position;
    for (RaftPeer peer : peers.all()) {
      Status status = peer.statusIfLinked(now);
      if (status != null && status.position().isAheadOf(position) && givesSnapshots(peer)) {
        if (peer == feeder) {
          furthest = null;
          break;
        } else if (status.position().isAheadOf(reach)) {
          furthest = peer;
          reach = status.position();
        }
      }
    }
    if (feeder != null) {
      ask(feeder, new Fetch(position, -1, 0), now);
    }
    if (furthest != null) {
      ask(furthest, new Fetch(position, -1, 0), now);
    }
  }

  void receive(RaftPeer peer, Entries message) {
    Position before = message.after();
    for (RaftEntry entry : message.entries()) {
      if (before.equals(history.position()) && recovery.acceptsEntriesFrom(peer)) {
        history.apply(entry);
      }
      before = before.after(entry);
    }
  }

  void receive(RaftPeer peer, SnapshotChunk chunk, long now) {
    if (!chunk.position().isAheadOf(history.position()) || !givesSnapshots(peer)) {
      return;
    }
    Download current = download;
    if (chunk.offset() == 0
        && (current == null
            || (current.source == peer
                && chunk.position().isAheadOf(current.snapshot.position())))) {
      current = new Download(peer, chunk);
      download = current;
    }
    if (current == null
        || current.source != peer
        || !current.snapshot.position().equals(chunk.position())
        || current.received != chunk.offset()) {
      return;
    }
    byte[] state = current.snapshot.state();
    System.arraycopy(chunk.bytes(), 0, state, chunk.offset(), chunk.bytes().length);
    current.received += chunk.bytes().length;
    current.progressAt = now;
    if (current.received == state.length) {
      download = null;
      restore(current.snapshot);
    }
  }

  private void restore(Snapshot snapshot) {
    boolean hasActedOnDroppedEntries =
        history.position().hasDivergedFrom(snapshot.position()) && history.isMember(peers.self());
    history.restore(snapshot);
    if (hasActedOnDroppedEntries) {
      peers.addLost(peers.self());
    }
  }

  /**
   * Only members are trusted: a non-member takes no part in a recovery, so it may have entries that
   * the recovery has dropped.
   */
  private boolean givesSnapshots(RaftPeer peer) {
    boolean isMember =
        (peer.status != null && peer.status.isMember()) || history.isMember(peer.address);
    return isMember && recovery.acceptsEntriesFrom(peer);
  }

  private void ask(RaftPeer peer, Fetch fetch, long now) {
    if (!fetch.equals(peer.sentFetch) || now - peer.sentFetchAt >= RETRY_MILLIS) {
      peer.sentFetch = fetch;
      peer.sentFetchAt = now;
      peers.send(peer.address, fetch);
    }
  }
}
