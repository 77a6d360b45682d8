package io.jshmem.p2p.envelope;

import io.jshmem.spi.Pe;
import io.jshmem.spi.Window;

/**
 * The one word for each peer in which it says where its ring for this PE is, and a flag that one
 * has.
 */
final class Greetings {
  private static final long FLAG = 0;
  private static final long RINGS = 128;

  private final Pe pe;
  private final Window own;
  private final long base;

  Greetings(Pe pe) {
    this.pe = pe;
    this.own = pe.window(pe.job().pe());
    this.base = pe.reserve(RINGS + (long) Long.BYTES * pe.job().size());
  }

  void send(Outlet peer, long ring) {
    peer.publish(word(pe.job().pe()), ring);
    peer.publish(base + FLAG, 1);
    // Its program may be computing with no message under way, and then nobody would look.
    peer.knock();
  }

  boolean areWaiting() {
    return own.load(base + FLAG) != 0;
  }

  /** Lowers the flag. A greeting that the reads after this miss will raise it again. */
  void acknowledge() {
    own.store(base + FLAG, 0);
    own.quiet();
  }

  /** Returns where a peer's ring is, or 0 if it has not greeted. */
  long from(int peer) {
    return own.load(word(peer));
  }

  void forget(int peer) {
    own.store(word(peer), 0);
  }

  private long word(int peer) {
    return base + RINGS + (long) Long.BYTES * peer;
  }
}
