package io.jshmem.consensus.raft;

import io.jshmem.consensus.raft.NodeMessage.Entries;
import io.jshmem.consensus.raft.NodeMessage.Fetch;
import io.jshmem.consensus.raft.NodeMessage.SnapshotPart;
import io.jshmem.consensus.raft.NodeMessage.Status;
import io.jshmem.spi.StateMachine;
import org.jspecify.annotations.Nullable;

/** Fetches committed entries, or a snapshot, when no Raft leader sends them to this node. */
final class CatchUpClient {
  static final int TRANSFER_TIMEOUT_MILLIS = 3000;
  private static final int RETRY_MILLIS = 400;

  /** A snapshot that is arriving. */
  private final class Download {
    final RaftPeer source;
    final long transfer;
    final StateMachine.Restore restore = history.restore();
    int parts;
    long progressAt;

    Download(RaftPeer source, long transfer) {
      this.source = source;
      this.transfer = transfer;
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
        && !peers.isGone(current.source.address)) {
      ask(current.source, new Fetch(position, current.transfer, current.parts), now);
      return;
    }
    close();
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
      ask(feeder, new Fetch(position, 0, 0), now);
    }
    if (furthest != null) {
      ask(furthest, new Fetch(position, 0, 0), now);
    }
  }

  void receive(RaftPeer peer, Entries message) {
    Position before = message.after();
    for (RaftEntry entry : message.entries()) {
      if (before.equals(history.position()) && recovery.acceptsEntriesFrom(peer)) {
        close(); // Entries do as well as a snapshot.
        history.apply(entry);
      }
      before = before.after(entry);
    }
  }

  void receive(RaftPeer peer, SnapshotPart part, long now) {
    if (!givesSnapshots(peer)) {
      return;
    }
    Download current = download;
    boolean isAhead = part.position().isAheadOf(history.position());
    if (part.number() == 0
        && isAhead
        && (current == null || (current.source == peer && part.transfer() > current.transfer))) {
      close();
      current = new Download(peer, part.transfer());
      download = current;
    }
    if (current == null
        || current.source != peer
        || current.transfer != part.transfer()
        || current.parts != part.number()) {
      return;
    }
    if (isAhead) {
      current.restore.add(part.bytes());
      current.parts++;
      current.progressAt = now;
    }
    if (isAhead && part.isLast()) {
      finish(current.restore, part);
    }
    if (!isAhead || part.isLast()) {
      close();
    }
  }

  boolean isRestoring() {
    return download != null;
  }

  /** Drops the snapshot that is arriving. */
  void close() {
    if (download != null) {
      download.restore.close();
      download = null;
    }
  }

  private void finish(StateMachine.Restore restore, SnapshotPart last) {
    boolean hasActedOnDroppedEntries =
        history.position().hasDivergedFrom(last.position()) && history.isMember(peers.self());
    history.finish(restore, last.position(), last.base());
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
