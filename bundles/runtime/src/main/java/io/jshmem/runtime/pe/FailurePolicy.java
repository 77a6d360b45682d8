package io.jshmem.runtime.pe;

import io.jshmem.PeerFailedException;
import io.jshmem.spi.Endpoint;

/** How this PE reacts to the loss of another, as set by {@code job.on-failure}. Thread-safe. */
public interface FailurePolicy {
  /** Returns whether a PE has died or was given up. */
  boolean isLost(int pe);

  /** Returns whether a failure has ended the job for this PE. */
  boolean isOver();

  /** Returns the rest of a sentence about a lost PE that starts like "PE 2". */
  String describeLoss();

  /** Makes the calls to a PE throw. The cause completes a sentence that starts like "PE 2". */
  void giveUp(int pe, String cause);

  /**
   * Decides what to do about a broken route that has no replacement yet.
   *
   * @param isOverdue whether it has been broken for {@code route.timeout}
   */
  void onBrokenRoute(int pe, Endpoint.Health health, boolean isOverdue);

  /** Takes this PE out of the job, because the calling runtime thread is dying of an exception. */
  void onThreadFailure(Throwable fault);

  /** Throws a peer's failure, unless the job goes on without that peer. */
  void tolerate(PeerFailedException failure);

  /** Checks for dead PEs, unless a failure detector does that. For one thread at a time. */
  default void watchDeaths() {}
}
