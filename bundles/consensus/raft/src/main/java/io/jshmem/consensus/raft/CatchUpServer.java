package io.jshmem.consensus.raft;

import static java.util.Objects.requireNonNull;

import io.jshmem.consensus.raft.NodeMessage.Entries;
import io.jshmem.consensus.raft.NodeMessage.Fetch;
import io.jshmem.consensus.raft.NodeMessage.SnapshotPart;
import io.jshmem.spi.StateMachine;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sends other nodes what this one has applied. Each request gets one response, as soon as there is
 * something to send, so nothing piles up for a paused node.
 */
final class CatchUpServer {
  /** A snapshot that one node is being sent. */
  private final class Transfer {
    final long id = ++transfers;
    final StateMachine.Snapshot snapshot = history.snapshot();

    /** It is sent again until the next one is asked for. */
    @Nullable SnapshotPart latest;

    long askedAt;

    /** Returns false if the snapshot cannot be completed. */
    boolean advance() {
      SnapshotPart before = latest;
      boolean isFixed = snapshot.index() >= 0;
      byte[] bytes = snapshot.nextPart();
      if (bytes != null) {
        latest =
            new SnapshotPart(
                id,
                before == null ? 0 : before.number() + 1,
                snapshot.isComplete(),
                before != null && isFixed ? before.position() : history.position(),
                before != null && isFixed ? before.base() : history.base(),
                bytes);
      }
      return bytes != null;
    }

    /** Returns whether a request is for this snapshot, or may have crossed its first part. */
    boolean serves(Fetch fetch) {
      SnapshotPart sent = requireNonNull(latest);
      return (fetch.transfer() == id || sent.number() == 0)
          && (snapshot.index() < 0 || sent.position().isAheadOf(fetch.position()));
    }
  }

  private final History history;
  private final RaftPeers peers;
  private final RepeatFilter repeats = new RepeatFilter();
  private final Map<String, Transfer> open = new LinkedHashMap<>();
  private long transfers;

  CatchUpServer(History history, RaftPeers peers) {
    this.history = history;
    this.peers = peers;
  }

  /** Answers the requests that can be answered. */
  void flush(long now) {
    if (!open.isEmpty()) {
      for (var each : List.copyOf(open.entrySet())) {
        if (now - each.getValue().askedAt > CatchUpClient.TRANSFER_TIMEOUT_MILLIS) {
          end(each.getKey());
        }
      }
    }
    for (RaftPeer peer : peers.all()) {
      Fetch fetch = peer.pendingFetch;
      if (fetch != null && history.position().isAheadOf(fetch.position())) {
        peer.pendingFetch = null;
        if (!sendEntries(peer, fetch.position(), now)) {
          sendPart(peer.address, fetch, now);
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

  void close() {
    List.copyOf(open.keySet()).forEach(this::end);
  }

  private void sendPart(String address, Fetch fetch, long now) {
    Transfer transfer = open.get(address);
    if (transfer == null || !transfer.serves(fetch)) {
      end(address);
      transfer = new Transfer();
      open.put(address, transfer);
    }
    transfer.askedAt = now;
    SnapshotPart sent = transfer.latest;
    boolean wantsNext =
        sent == null
            || (fetch.transfer() == transfer.id && fetch.part() > sent.number() && !sent.isLast());
    if (wantsNext && !transfer.advance()) {
      end(address);
    } else {
      peers.send(address, requireNonNull(transfer.latest));
    }
  }

  private void end(String address) {
    Transfer ended = open.remove(address);
    if (ended != null) {
      ended.snapshot.close();
    }
  }
}
