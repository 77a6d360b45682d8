package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * One PE's end of the job's log. Every PE applies the same entries in the same order. Implemented
 * by a component, and called by the control thread alone, so it need not be thread-safe. It is not
 * collective, and never blocks for another PE.
 */
@ConsumerType
public interface Consensus extends AutoCloseable {
  /** Returns what other PEs need to reach this end. No other end ever has the same. */
  String address();

  /**
   * Starts to feed a state machine. In a job that is starting, that has the founders as its
   * members, and index 0. On a PE that rejoins it is empty until it is given a snapshot.
   */
  void start(StateMachine machine);

  /**
   * Offers a command to the log. It may be lost, overtaken or entered twice, so the caller repeats
   * it until it sees it applied.
   */
  void propose(byte[] command);

  /**
   * Does what is due, applies the entries that are committed, and returns whether there was any
   * work. It is called at least every 20 ms. A PE that was removed is fed until it can see that.
   */
  boolean poll();

  /** Returns a number that changes when proposals may have been lost, as to a change of leader. */
  default long leaderChanges() {
    return 0;
  }

  /** Returns whether this end has seen for certain that a member's process has let go of its. */
  default boolean hasEnded(StateMachine.Member member) {
    return false;
  }

  /**
   * Learns that a member will never act again, from a PE on its host or from an operator. If that
   * leaves no majority, the others go on with a {@link StateMachine#removal} of it.
   */
  default void vouchEnded(StateMachine.Member member) {}

  /** For an end that was opened to join: returns true once it is certain that no contact lives. */
  default boolean isDeserted() {
    return false;
  }

  /**
   * Learns that this PE is about to close its end, and returns whether the others can do without
   * it: they have what it has applied. The caller polls and asks again, for a while.
   */
  default boolean handOver() {
    return true;
  }

  /** Stops. No thread, socket or file of it remains, unless other members still use that. */
  @Override
  void close();
}
