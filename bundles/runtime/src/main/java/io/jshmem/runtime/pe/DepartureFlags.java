package io.jshmem.runtime.pe;

import io.jshmem.runtime.memory.PrivateLayout;
import io.jshmem.runtime.route.PeerWindow;
import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.Endpoint;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Tracks which PEs have closed. A closing PE sets its own word on every peer, so the others find
 * out by reading local memory. In a large job across hosts it sets the word only on PE 0, which
 * relays it. Thread-safe.
 */
public final class DepartureFlags {
  /** The PE has closed, and only same-host peers can still reach its memory. */
  private static final long GONE = 1;

  /** The PE has closed, but its transports still serve its memory. */
  private static final long SERVING = 2;

  private final Routes routes;
  private final boolean isRelayed;
  private final PeerWindow own;
  private final long base;
  private volatile boolean announced;

  public DepartureFlags(int me, Routes routes, PrivateLayout layout, boolean isRelayed) {
    this.isRelayed = isRelayed;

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
    if (!isRelayed) {
      routes.storeOnAllPeers(word(own.pe()), serving ? SERVING : GONE);
    } else if (own.pe() != 0) {
      BitSet self = new BitSet();
      self.set(own.pe());
      relay(0, self);
      complete(0);
    }
  }

  /** Returns whether departures go through PE 0. Every PE must then serve until it is released. */
  public boolean isRelayed() {
    return isRelayed;
  }

  public boolean hasAnnounced() {
    return announced;
  }

  /**
   * Returns whether PE 0 has yet to release this PE, which it does by setting the PE's own word.
   */
  boolean awaitsRelease() {
    return isRelayed && !hasLeft(own.pe());
  }

  /** For a PE that stops before its release, which the others would else take for a death. */
  void announceEarlyStop() {
    if (awaitsRelease()) {
      routes.storeOnAllPeers(word(own.pe()), SERVING);
    }
  }

  /** Starts to tell a PE, which may be this one, that these have left. */
  public void relay(int to, BitSet left) {
    routes.tell(
        to,
        endpoint -> {
          for (int first = left.nextSetBit(0); first >= 0; ) {
            long[] words = new long[left.nextClearBit(first) - first];
            Arrays.fill(words, SERVING);
            endpoint.put(word(first), MemorySegment.ofArray(words));
            first = left.nextSetBit(first + words.length);
          }
          endpoint.wake(false);
        });
  }

  /** Blocks until what was relayed to a PE has arrived, or that PE is lost. */
  public void complete(int to) {
    routes.tell(to, Endpoint::quiet);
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
