package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * What a component does about the PEs that fail, in a job that goes on without them. Implemented by
 * a component, and called on the runtime's threads, so it must be thread-safe. No call is
 * collective, and only {@link #beforeReturn} may block.
 */
@ConsumerType
public interface FailureListener {
  /** Learns that a failed PE can write nothing more to this PE's region. Must not block. */
  default void onShutOut(int pe) {}

  /**
   * Learns that a PE is about to return, with a new region. Its window still throws. Once this has
   * returned, no call that began with the old region may touch that window again. May block until
   * then.
   */
  default void beforeReturn(int pe) {}
}
