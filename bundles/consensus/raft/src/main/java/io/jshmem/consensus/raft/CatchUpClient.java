package io.jshmem.consensus.raft;

import io.jshmem.consensus.raft.History.Snapshot;
import io.jshmem.consensus.raft.NodeMessage.Entries;
import io.jshmem.consensus.raft.NodeMessage.Fetch;
import io.jshmem.consensus.raft.NodeMessage.SnapshotChunk;
import io.jshmem.consensus.raft.NodeMessage.Status;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Fetches committed entries, or a snapshot, when no Raft leader sends them to this node. */
final class CatchUpClient {
  static final int TRANSFER_TIMEOUT_MILLIS = 3000;
  private static final int RETRY_MILLIS = 400;

  /**
   * The longest array that a JVM can allocate, and so the largest snapshot that a node can have.
   */
  private static final int MAX_SNAPSHOT_BYTES = Integer.MAX_VALUE - 8;

  /**
   * A snapshot that is arriving. It gets its memory as its bytes do, so a wrong size costs little.
   */
  private static final class Download {
    final RaftPeer source;
    final SnapshotChunk first;
    byte[] state = {};
    int received;
    long progressAt;

    Download(RaftPeer source, SnapshotChunk first) {
      this.source = source;
      this.first = first;
    }

    void append(byte[] bytes) {
      int end = received + bytes.length;
      if (end > state.length) {
        state = Arrays.copyOf(state, (int) Math.min(first.size(), 4L * end));
      }
      System.arraycopy(bytes, 0, state, received, bytes.length);
      received = end;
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
        && current.first.position().isAheadOf(position)
        && !peers.isGone(current.source.address)) {
      long index = current.first.position().index();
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
    if (chunk.size() > MAX_SNAPSHOT_BYTES
        || !chunk.position().isAheadOf(history.position())
        || !givesSnapshots(peer)) {
      return;
    }
    Download current = download;
    if (chunk.offset() == 0
        && (current == null
            || (current.source == peer && chunk.position().isAheadOf(current.first.position())))) {
      current = new Download(peer, chunk);
      download = current;
    }
    if (current == null
        || current.source != peer
        || !current.first.position().equals(chunk.position())
        || current.first.size() != chunk.size()
        || current.received != chunk.offset()) {
      return;
    }
    current.append(chunk.bytes());
    current.progressAt = now;
    if (current.received == chunk.size()) {
      download = null;
      restore(new Snapshot(current.first.position(), current.first.base(), current.state));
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
