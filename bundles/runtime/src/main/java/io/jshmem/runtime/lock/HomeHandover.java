package io.jshmem.runtime.lock;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.lock.LockHome.Placement;
import io.jshmem.runtime.pe.FencingTable;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.PeerWindow;
import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.Job;

/**
 * Tells a lock's new home whether anyone still uses the lock from the failed home. Each PE records
 * in its own memory the epoch in which it uses the lock. It writes that before it contacts the
 * home, and it has no route to a replaced home. So a PE that got the lock from an earlier home
 * still shows that home's epoch. models/lock-move.pml checks this. Thread-safe.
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

  /** Needs no fence: the atomic by which this PE then arrives at the home publishes the word. */
  void beginUse() {
    own.store(layout.epochInUse(), placement.epoch() + 1);
  }

  /** This PE's writes to other PEs' queue nodes must be complete by now. */
  void endUse() {
    own.publish(layout.epochInUse(), 0);
  }

  /** Records a release that no home could accept. Call it before {@link #endUse}. */
  void noteRelease() {
    own.store(layout.releasedWithoutHome(), 1);
  }

  /**
   * Returns whether no PE holds the lock from an earlier home, or is still in that home's queue.
   */
  boolean isComplete() {
    return membership.pes().allMatch(this::hasLeftEarlierEpochs);
  }

  /**
   * For the first holder at this home: returns whether the last holder is known to have released
   * the lock. Clears the record, which says nothing about the next move.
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
        // A failed PE's record is lost.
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
