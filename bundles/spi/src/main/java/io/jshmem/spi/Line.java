package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/** A PE's end of one lock. Implemented by a component, and called by one thread at a time. */
@ConsumerType
public interface Line {
  /** Takes the lock if nobody holds it or waits for it. */
  boolean tryAcquire();

  /**
   * Joins the line and waits. If it returns false or throws, it has left the line, and left it
   * sound.
   */
  boolean acquire(Patience patience);

  /** Passes the lock on. The holder's puts are already complete. */
  void release();
}
