package io.jshmem.spi;

import org.osgi.annotation.versioning.ProviderType;

/** The primitive through which every wait goes. The runtime implements it. Thread-safe. */
@ProviderType
public interface Waits {
  /**
   * Blocks until the wait is over, and meanwhile drives progress or sleeps. A short wait allocates
   * nothing. The wait object is not touched after the return, so it may be used again.
   *
   * @return false if the deadline expired first; an interrupt flag stays set
   * @throws io.jshmem.ShmemException if the job fails, or the wait's own check does
   */
  boolean await(Wait wait, Deadline deadline);

  /**
   * Drives progress, spins or yields once, for a caller that tests its own condition. Count
   * attempts from 0, and once it returns false go on with {@link #await}.
   */
  boolean pause(int attempt, Deadline deadline);

  /** Returns whether spinning is worthwhile. It is not if PEs outnumber cores. */
  boolean maySpin();

  /** Only spins and yields, and returns whether the wait ended meanwhile. */
  default boolean awaitBriefly(Wait wait, Deadline deadline) {
    for (int attempt = 0; !wait.isOver(); attempt++) {
      if (!pause(attempt, deadline)) {
        return false;
      }
    }
    return true;
  }
}
