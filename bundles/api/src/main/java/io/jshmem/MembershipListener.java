package io.jshmem;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * Is told when a PE fails or rejoins. One library thread calls a PE's listeners, in the order of
 * the events. A listener may block and may call jshmem. It need be thread-safe only if several PEs
 * share it.
 */
@ConsumerType
public interface MembershipListener {
  /**
   * Called when a PE has failed. If that is this PE, the others have declared it dead and expelled
   * it.
   */
  default void onFailure(int pe) {}

  /** Called when a PE that had failed has rejoined the job. */
  default void onReturn(int pe) {}
}
