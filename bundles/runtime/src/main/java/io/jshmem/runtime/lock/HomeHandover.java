package io.jshmem.runtime.lock;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.lock.LockHome.Placement;
import io.jshmem.runtime.pe.FencingTable;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.PeerWindow;
import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.Job;

/**
 * What a lock's next home learns from the PEs, as the failed home can tell it nothing. Each PE
 * keeps in its own memory the epoch in which it is using the lock. It writes that before it touches
 * the home, and it has no route to a home that was replaced. So whoever got the lock from an
 * earlier home shows that home's epoch. models/lock-move.pml checks it. Thread-safe.
 */
final class HomeHandover {
  private final Job job;
  private final Routes routes;
  private final MembershipView membership;
  private final FencingTable fencing;
  private final LockLayout layout;
  private final Placement placement;
  private final PeerWindow own;

  HomeHandover(
      Job job,
      Routes routes,
      MembershipView membership,
      FencingTable fencing,
      LockLayout layout,
      Placement placement) {
    this.job = job;
    this.routes = routes;
    this.membership = membership;
    this.fencing = fencing;
    this.layout = layout;
    this.placement = placement;
    this.own = routes.to(job.pe());
  }

  /** The atomic operation by which this PE then arrives at the home makes the word visible. */
  void beginUse() {
    own.store(layout.epochInUse(), placement.epoch() + 1);
  }

  /** All that this PE has written into the queue nodes of others must have landed by now. */
  void endUse() {
    own.publish(layout.epochInUse(), 0);
  }

  /** Before {@link #endUse}, for a holder that releases and can pass the lock on to nobody. */
  void noteRelease() {
    own.store(layout.releasedWithoutHome(), 1);
  }

  /** Returns whether no PE holds the lock from an earlier home, or still stands in its queue. */
  boolean isComplete() {
    return membership.pes().allMatch(this::hasLeftEarlierEpochs);
  }

  /**
   * For the first holder at this home: returns whether the last holder is known to have released
   * the lock. The note is erased, as it says nothing about the next move.
   */
  boolean takeReleaseNote() {
    boolean released = false;
    for (int other = 0; other < job.size(); other++) {
      PeerWindow window = routes.to(other);
      try {
        if (window.load(layout.releasedWithoutHome()) != 0) {
          window.store(layout.releasedWithoutHome(), 0);
          window.quiet();
          released = true;
        }
      } catch (PeerFailedException _) {
        // Its note is gone with it.
      }
    }
    return released;
  }

  private boolean hasLeftEarlierEpochs(int other) {
    try {
      long inUse = routes.to(other).load(layout.epochInUse());
      return inUse == 0 || inUse == placement.epoch() + 1;
    } catch (PeerFailedException _) {
      return fencing.isFencedAt(placement.pe(), other, membership.of(other).incarnation());
    }
  }
}
