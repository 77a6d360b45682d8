package io.jshmem.runtime.pe;

import io.jshmem.runtime.memory.PrivateLayout;
import io.jshmem.runtime.route.PeerWindow;
import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.FailureListener;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/**
 * Records which incarnations this PE has fenced, so that they can no longer write to its region.
 * The table is in the region, where other PEs read it: they take a lock from a dead PE only once
 * the lock's home has fenced that PE. Thread-safe.
 */
public final class FencingTable {

  private final Routes routes;
  private final PrivateLayout layout;
  private final PeerWindow own;
  private final List<FailureListener> listeners = new CopyOnWriteArrayList<>();

  /** PEs that failed before this one joined count as fenced, as they never had its address. */
  public FencingTable(int me, Routes routes, MembershipView members, PrivateLayout layout) {

    this.routes = routes;
    this.layout = layout;
    this.own = routes.to(me);
    for (int pe = 0; pe < layout.pes(); pe++) {
      Incarnation known = members.of(pe);
      own.store(word(pe), known.incarnation() + (known.hasFailed() ? 1L : 0L));
    }
  }

  /** Returns whether the PE {@code where} has fenced an incarnation of another. */
  public boolean isFencedAt(int where, int other, int incarnation) {
    return incarnation < routes.to(where).load(word(other));
  }

  /** Returns whether this PE has fenced every incarnation that the PE {@code where} has fenced. */
  public boolean hasCaughtUpWith(int where) {
    return IntStream.range(0, layout.pes())
        .filter(other -> other != own.pe())
        .allMatch(other -> own.load(word(other)) >= routes.to(where).load(word(other)));
  }

  /** Lets the components clean up after an incarnation, and then records it as fenced. */
  public void add(int other, int incarnation) {
    listeners.forEach(listener -> listener.onFenced(other));
    own.publish(word(other), incarnation + 1L);
  }

  /** Tells the components that a fenced PE is about to rejoin. */
  public void beforeRejoin(int other) {
    listeners.forEach(listener -> listener.beforeRejoin(other));
  }

  void addListener(FailureListener listener) {
    listeners.add(listener);
  }

  private long word(int other) {
    return layout.fencingTable() + (long) Long.BYTES * other;
  }
}
