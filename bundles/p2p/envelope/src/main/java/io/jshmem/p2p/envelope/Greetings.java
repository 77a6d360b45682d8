package io.jshmem.p2p.envelope;

import io.jshmem.spi.Pe;
import io.jshmem.spi.Window;

/**
 * The words in which each peer takes its part in a {@link Negotiation} with this PE, and a flag
 * that one has.
 */
final class Greetings {
  private static final long FLAG = 0;
  private static final long PEERS = 128;

  // For each peer: where its ring for this PE is, or 0; how many requests it has made; and the
  // number of this PE's last request that it has refused.
  private static final long RING = 0;
  private static final long REQUESTS = 8;
  private static final long REFUSED = 16;
  private static final long PEER_BYTES = 24;

  private final int me;
  private final Window own;
  private final long base;

  Greetings(Pe pe) {
    this.me = pe.job().pe();
    this.own = pe.window(me);
    this.base = pe.reserve(PEERS + PEER_BYTES * pe.job().size());
  }

  void request(Outlet peer, long number, long ring) {
    peer.publish(word(me, RING), ring);
    send(peer, REQUESTS, number);
  }

  void refuse(Outlet peer, long number) {
    send(peer, REFUSED, number);
  }

  boolean areWaiting() {
    return own.load(base + FLAG) != 0;
  }

  /** Lowers the flag. A greeting that the reads after this miss will raise it again. */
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

  void forget(int peer) {
    own.store(word(peer, RING), 0);
    own.store(word(peer, REQUESTS), 0);
    own.store(word(peer, REFUSED), 0);
  }

  private void send(Outlet peer, long field, long value) {
    peer.publish(word(me, field), value);
    peer.publish(base + FLAG, 1);
    // Its program may be computing with no message under way, and then nobody would look.
    peer.requestProgress();
  }

  private long word(int peer, long field) {
    return base + PEERS + PEER_BYTES * peer + field;
  }
}
