package io.jshmem.p2p.envelope;

import io.jshmem.spi.Pe;
import io.jshmem.spi.Window;

/**
 * The words in which each peer writes its part of a {@link RingHandshake} with this PE, and a flag
 * that it raises afterwards. The table has the same offset on every PE.
 */
final class HandshakeTable {
  private static final long FLAG = 0;
  private static final long PEERS = 128;

  // For each peer: the offset of its ring for this PE, or 0; how many requests it has made; and the
  // number of this PE's last request that it has refused.
  private static final long RING = 0;
  private static final long REQUESTS = 8;
  private static final long REFUSED = 16;
  private static final long PEER_BYTES = 24;

  private final int me;
  private final Window own;
  private final long base;

  HandshakeTable(Pe pe) {
    this.me = pe.job().pe();
    this.own = pe.window(me);
    this.base = pe.reserve(PEERS + PEER_BYTES * pe.job().size());
  }

  void request(RemoteWriter peer, long number, long ring) {
    peer.publish(word(me, RING), ring);
    send(peer, REQUESTS, number);
  }

  void refuse(RemoteWriter peer, long number) {
    send(peer, REFUSED, number);
  }

  boolean hasChanged() {
    return own.load(base + FLAG) != 0;
  }

  /** Lowers the flag. A peer whose write the following reads miss will raise it again. */
  void acknowledge() {
    own.store(base + FLAG, 0);
    own.quiet();
  }

  long ringOf(int peer) {
    return own.load(word(peer, RING));
  }

  long requestsOf(int peer) {
    return own.load(word(peer, REQUESTS));
  }

  long refusedBy(int peer) {
    return own.load(word(peer, REFUSED));
  }

  void clear(int peer) {
    own.store(word(peer, RING), 0);
    own.store(word(peer, REQUESTS), 0);
    own.store(word(peer, REFUSED), 0);
  }

  private void send(RemoteWriter peer, long field, long value) {
    peer.publish(word(me, field), value);
    peer.publish(base + FLAG, 1);
    // If the peer is computing and has no message under way, none of its threads polls the flag.
    peer.requestProgress();
  }

  private long word(int peer, long field) {
    return base + PEERS + PEER_BYTES * peer + field;
  }
}
