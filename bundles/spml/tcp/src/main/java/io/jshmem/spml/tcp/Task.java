package io.jshmem.spml.tcp;

import org.jspecify.annotations.Nullable;

/** Work that the reactor runs when a socket is ready, or after {@link Reactor#defer}. */
abstract class Task {
  /** Whether it is in the reactor's queue. */
  boolean queued;

  /** The next task in that queue. The queue is linked so that adding a task allocates nothing. */
  @Nullable Task next;

  /**
   * Does the work that needs no waiting, and returns whether there was any. Runs under the lock.
   */
  abstract boolean run();
}
