package io.jshmem.runtime.pe;

import io.jshmem.PeerFailedException;
import io.jshmem.spi.Endpoint;

/** What follows on this PE when another is lost: {@code job.on-failure}. Thread-safe. */
public interface FailurePolicy {
  /** Returns whether a PE has died or was given up. */
  boolean isLost(int pe);

  /** Returns whether a failure has ended the job for this PE. */
  boolean isOver();

  /** Returns the words that follow "PE 2" for one that is lost. */
  String describeLoss();

  /** Makes the calls to a PE throw. The cause follows the PE's number. */
  void giveUp(int pe, String cause);

  /**
   * Judges a route that is broken and has no alternative yet.
   *
   * @param isOverdue whether that has lasted for {@code route.timeout}
   */
  void onBrokenRoute(int pe, Endpoint.Health health, boolean isOverdue);

  /** Gives up, because the calling thread, on which others rely, is about to end with a fault. */
  void onThreadFailure(Throwable fault);

  /** Throws a peer's failure, unless the job goes on without that peer. */
  void tolerate(PeerFailedException failure);

  /** Looks for deaths, unless a thread of its own does that. For one thread at a time. */
  default void watchDeaths() {}
}
