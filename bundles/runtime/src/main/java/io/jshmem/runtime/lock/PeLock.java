package io.jshmem.runtime.lock;

import io.jshmem.spi.LockAlgorithm;

/**
 * This PE's end of a lock among PEs, which knows nothing of threads. For one thread at a time,
 * except {@link #home} and {@link #describe}.
 */
interface PeLock extends LockAlgorithm {
  /** Returns the PE that grants the lock. */
  int home();

  /** Returns the lock's title and its holder. Asks every PE, so it may block. */
  String describe();

  /** For the holder: returns a new fencing token. */
  long drawToken();

  /** For the holder: returns whether the holder before may have died with the lock. */
  boolean lastHolderDied();

  /**
   * Releases a hold that the program never learned of, so that the next holder is told of a death
   * in its place.
   */
  void releaseUnused();

  /** Like {@link #tryAcquire}, but may first wait a moment for the lock to get a new home. */
  default boolean tryAcquireAfterMove() {
    return tryAcquire();
  }
}
