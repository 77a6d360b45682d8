package io.jshmem.runtime.lock;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.lock.LockHome.Placement;
import io.jshmem.runtime.route.PeerWindow;

/**
 * Tells a lock's new home whether anyone still uses the lock from the failed home. Each PE records
 * in its own memory the epoch in which it uses the lock. It writes that before it contacts the
 * home, and it has no route to a replaced home. So a PE that got the lock from an earlier home
 * still shows that home's epoch. models/lock-move.pml checks this. Thread-safe.
 */
record HomeHandover(
    PeerWindow own, RecoverableLocks locks, LockLayout layout, Placement placement) {

  /** Needs no fence: the atomic by which this PE then arrives at the home publishes the word. */
  void beginUse() {
    own.store(layout.epochInUse(), placement.epoch() + 1);
  }

  /** This PE's writes to other PEs' queue nodes must be complete by now. */
  void endUse() {
    own.publish(layout.epochInUse(), 0);
  }

  /** Records a release that no home could accept. Call it before {@link #endUse}. */
  void recordRelease() {
    own.store(layout.releasedWithoutHome(), 1);
  }

  /** Returns whether no PE holds the lock from an earlier home, or is still queued there. */
  boolean isComplete() {
    return locks.membership().pes().allMatch(this::hasLeftEarlierEpochs);
  }

  /**
   * For the first holder at this home: returns whether the last holder is known to have released
   * the lock. Clears the record, which says nothing about the next move.
   */
  boolean takeReleaseRecord() {
    boolean released = false;
    for (int other = 0; other < locks.pe().job().size(); other++) {
      PeerWindow window = locks.routes().to(other);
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
      long inUse = locks.routes().to(other).load(layout.epochInUse());
      return inUse == 0 || inUse == placement.epoch() + 1;
    } catch (PeerFailedException _) {
      int incarnation = locks.membership().of(other).incarnation();
      return locks.fencing().isFencedAt(placement.pe(), other, incarnation);
    }
  }
}
