package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * One PE's side of one lock. A component implements it, for one thread at a time. Any call may
 * block for round trips, or for a PE that is entering or leaving the queue.
 */
@ConsumerType
public interface LockAlgorithm {
  /** Takes the lock if nobody holds it or waits for it. */
  boolean tryAcquire();

  /**
   * Queues for the lock and blocks. If it returns false or throws, it has left the queue intact.
   */
  boolean acquire(Deadline deadline);

  /** Passes the lock on. The holder's puts are already complete. */
  void release();
}
