package io.jshmem.spi;

import java.util.Optional;
import java.util.OptionalLong;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * One PE's access to the job's replicated log. Every PE applies the same entries in the same order.
 * A component implements it. One thread at a time calls it, and no call may block for another PE.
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
   * least every 20 ms, but less often for the model NONE while all is idle. A removed PE gets
   * entries up to that of its removal.
   */
  boolean poll();

  /**
   * Sends what was just proposed, and applies the entries that can be had at once, on a thread of
   * the program that waits for one. That thread may be interrupted, so I/O that an interrupt would
   * break is left to {@link #poll}.
   */
  default void catchUp() {}

  /**
   * Returns a number that {@link #completedRead} reaches once this PE has applied every entry that
   * was committed before this call. If that takes long, or the number is {@link Long#MAX_VALUE},
   * the runtime puts an entry through the log instead.
   */
  default long requestRead() {
    return Long.MAX_VALUE;
  }

  default long completedRead() {
    return 0;
  }

  /** Returns how many entries this PE knows of and has not applied, if it can tell. */
  default OptionalLong lag() {
    return OptionalLong.empty();
  }

  /** Returns why no proposal can be stored at present, as on a full disk. */
  default Optional<String> problem() {
    return Optional.empty();
  }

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

  /**
   * Returns whether a snapshot is arriving, which shows a PE that is joining that it has contact.
   */
  default boolean isRestoring() {
    return false;
  }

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
