package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * Tells a component of failures in a job that survives them. Any thread of the runtime may call it.
 */
@ConsumerType
public interface FailureListener {
  /** Called when a failed PE is fenced, and so cannot write to this PE's region. Must not block. */
  default void onFenced(int pe) {}

  /**
   * Called before a PE rejoins with a new region, while its window still throws. Blocks until no
   * call that began with the old region can touch that window again.
   */
  default void beforeRejoin(int pe) {}
}
