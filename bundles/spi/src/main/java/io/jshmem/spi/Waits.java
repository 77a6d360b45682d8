package io.jshmem.spi;

import org.osgi.annotation.versioning.ProviderType;

/**
 * The one way to wait. Implemented by the runtime; thread-safe and never collective. {@link #await}
 * blocks, while {@link #pause} and {@link #awaitBriefly} only drive progress, spin or yield.
 */
@ProviderType
public interface Waits {
  /**
   * Blocks until the wait is over, and meanwhile drives progress or sleeps. A short wait allocates
   * nothing. The wait object is not touched after the return, so it may be used again.
   *
   * @return false if the deadline ran out first; an interrupt flag stays set
   * @throws io.jshmem.ShmemException if the job fails, or the wait's own check does
   */
  boolean await(Wait wait, Deadline deadline);

  /**
   * One round of a wait's brief first stage, for a caller that tests its own condition: it drives
   * progress, spins or yields. Count attempts from 0, and once it returns false go on with {@link
   * #await}.
   */
  boolean pause(int attempt, Deadline deadline);

  /** Returns whether a spin can pay, which it cannot where PEs outnumber cores. */
  boolean maySpin();

  /** Runs the brief stage alone, and returns whether that was enough. */
  default boolean awaitBriefly(Wait wait, Deadline deadline) {
    for (int attempt = 0; !wait.isOver(); attempt++) {
      if (!pause(attempt, deadline)) {
        return false;
      }
    }
    return true;
  }
}
