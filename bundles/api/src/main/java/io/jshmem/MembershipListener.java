package io.jshmem;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * Hears of the PEs that fail and return. One thread of the library calls a PE's listeners, in the
 * order of the events; they may block, and use the job. A call is not collective, and a listener
 * need be thread-safe only if several PEs share it.
 */
@ConsumerType
public interface MembershipListener {
  /**
   * Learns that a PE has failed. If that is this PE, the others have declared it dead, and it is
   * out of the job.
   */
  default void onFailure(int pe) {}

  /** Learns that a PE that had failed is in the job again. */
  default void onReturn(int pe) {}
}
