package io.jshmem.runtime.pe;

import io.jshmem.runtime.memory.PrivateLayout;
import io.jshmem.runtime.route.PeerWindow;
import io.jshmem.runtime.route.Routes;

/**
 * Tracks which PEs have closed. A closing PE sets its own word on every peer, so the others find
 * out by reading local memory. Thread-safe.
 */
public final class DepartureFlags {
  /** The PE has closed, and only same-host peers can still reach its memory. */
  private static final long GONE = 1;

  /** The PE has closed, but its transports still serve its memory. */
  private static final long SERVING = 2;

  private final Routes routes;
  private final PeerWindow own;
  private final long base;
  private volatile boolean announced;

  public DepartureFlags(int me, Routes routes, PrivateLayout layout) {

    this.routes = routes;
    this.own = routes.to(me);
    this.base = layout.departureFlags();
  }

  public boolean hasLeft(int pe) {
    return own.load(word(pe)) != 0;
  }

  /** Returns whether a PE has left and its runtime has stopped too. */
  public boolean hasStopped(int pe) {
    return own.load(word(pe)) == GONE;
  }

  /** Tells the others that this PE has left. Its operations must be complete. */
  public void announce(boolean serving) {
    announced = true;
    routes.storeOnAllPeers(word(own.pe()), serving ? SERVING : GONE);
  }

  /** If this PE has left, announces that again to one that may have rejoined since. */
  public void repeat(int pe) {
    if (announced) {
      routes.to(pe).switcher().storeUntracked(word(own.pe()), SERVING);
    }
  }

  /** Forgets that an earlier incarnation of a PE has left. */
  public void forget(int pe) {
    own.store(word(pe), 0);
  }

  private long word(int pe) {
    return base + (long) Long.BYTES * pe;
  }
}
