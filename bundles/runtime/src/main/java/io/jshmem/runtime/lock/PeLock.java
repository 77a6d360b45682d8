package io.jshmem.runtime.lock;

import io.jshmem.spi.LockAlgorithm;

/**
 * This PE's side of a lock among PEs, which knows nothing of threads. For one thread at a time,
 * except {@link #home} and {@link #describe}.
 */
interface PeLock extends LockAlgorithm {
  /** Returns the PE that grants the lock. */
  int home();

  /** Returns the lock's label and its holder. Asks every PE, so it may block. */
  String describe();

  /** For the holder: returns a new fencing token. */
  long drawToken();

  /** For the holder: returns whether the previous holder may have died while holding the lock. */
  boolean lastHolderDied();

  /**
   * Releases a hold that the program never saw. If the previous holder died, the next one is told
   * instead.
   */
  void releaseUnused();

  /** Like {@link #tryAcquire}, but may first wait a moment for the lock to get a new home. */
  default boolean tryAcquireAfterMove() {
    return tryAcquire();
  }
}
