package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * A PE's end of one lock. Implemented by a component, and called by one thread at a time, so it
 * need not be thread-safe. Never collective. {@link #acquire} blocks for the lock; the others may
 * block for round trips, or for a PE that is joining or leaving the line.
 */
@ConsumerType
public interface LockAlgorithm {
  /** Takes the lock if nobody holds it or waits for it. */
  boolean tryAcquire();

  /**
   * Joins the line and blocks. If it returns false or throws, it has left the line, and left it
   * sound.
   */
  boolean acquire(Deadline deadline);

  /** Passes the lock on. The holder's puts are already complete. */
  void release();
}
