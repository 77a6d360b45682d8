package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * One PE's access to the job's replicated log. Every PE applies the same entries in the same order.
 * A component implements it. Only the control thread calls it, and no call may block for another
 * PE.
 */
@ConsumerType
public interface Consensus extends AutoCloseable {
  /** Returns what other PEs need to reach this instance. It is never reused. */
  String address();

  /**
   * Starts to apply entries to a state machine. In a new job, that is at index 0 and has the
   * initial members. On a PE that rejoins, it is empty until it is given a snapshot.
   */
  void start(StateMachine machine);

  /** Proposes a command. It may be lost, reordered or duplicated, so the caller retries. */
  void propose(byte[] command);

  /**
   * Does due work, applies committed entries, and returns whether there was any work. Called at
   * least every 20 ms. A removed PE gets entries up to that of its removal.
   */
  boolean poll();

  /**
   * Returns a number that changes when proposals may have been lost, as when the leader changes.
   */
  default long leaderChanges() {
    return 0;
  }

  /** Returns whether this instance knows for certain that a member's instance has ended. */
  default boolean hasEnded(StateMachine.Member member) {
    return false;
  }

  /**
   * Called when a PE on a member's host, or an operator, confirms that the member is dead. If no
   * majority is left, the others go on with a {@link StateMachine#removal} of it.
   */
  default void confirmDead(StateMachine.Member member) {}

  /** On a PE that is joining, returns true once it is certain that all its contacts are dead. */
  default boolean areContactsDead() {
    return false;
  }

  /**
   * Prepares to close, and returns whether the others have all that this PE has applied. If not,
   * the caller polls and asks again for a while.
   */
  default boolean handOver() {
    return true;
  }

  /** Stops. No thread, socket or file of it remains, unless other members still use that. */
  @Override
  void close();
}
