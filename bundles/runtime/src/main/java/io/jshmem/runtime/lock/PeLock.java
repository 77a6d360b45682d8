package io.jshmem.runtime.lock;

import io.jshmem.spi.Deadline;

/** This PE's side of a lock among PEs. For one thread at a time, except {@link #home}. */
interface PeLock {
  boolean tryAcquire();

  boolean acquire(Deadline deadline);

  /** Returns the PE that grants the lock. */
  int home();

  /** For the holder: returns a new fencing token. */
  long drawToken();

  /** For the holder: returns whether the previous holder may have died while holding the lock. */
  boolean lastHolderDied();

  /** If the program never used the hold, the next holder is told of any death in its place. */
  void release(boolean wasUsed);

  /** Like {@link #tryAcquire}, but may first wait a moment for the lock to get a new home. */
  default boolean tryAcquireAfterMove() {
    return tryAcquire();
  }
}
