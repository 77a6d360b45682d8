package io.jshmem.spi;

import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A condition that a thread waits for. Components implement it, and threads other than the waiter
 * may call it. It may block to read a word through a {@link Window}, but never until the condition
 * is true.
 */
@ConsumerType
public interface Wait {
  /**
   * Returns whether the condition is true. Any thread may call it, even just after the wait has
   * ended, so it must have no side effects.
   */
  boolean isOver();

  /** Returns the rest of "has waited 30 s for ...", with the PEs that are missing. */
  String describe();

  /** Like {@link #describe}, with what may help to find a mistake. It may take locks. */
  default String explain() {
    return describe();
  }

  /**
   * Returns whose program must act for it to end, or null if it may end without that. May block.
   */
  default @Nullable Dependency dependency() {
    return null;
  }

  /** Returns false if the waiter is unparked explicitly, so that nobody need poll this wait. */
  default boolean isPolled() {
    return true;
  }

  /**
   * Returns true if {@link #isOver} may read through an {@link Endpoint}, and so block for a paused
   * PE. Then only the waiting thread calls it.
   */
  default boolean mayBlock() {
    return false;
  }

  /** Returns whether it is a wait for a lock, which the metrics count. */
  default boolean isForLock() {
    return false;
  }

  /**
   * Throws if the condition can no longer come true. Called a few times a second in a long wait.
   */
  default void check() {}
}
