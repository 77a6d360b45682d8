package io.jshmem.spml.tcp;

import org.jspecify.annotations.Nullable;

/** Work that the reactor does when a socket is ready, or when it has been put off. */
abstract class Task {
  /** Whether it is in the reactor's queue. */
  boolean queued;

  /** The next in that queue, which is linked so that adding to it cannot run out of memory. */
  @Nullable Task next;

  /** Does what needs no waiting, and returns whether there was anything. Under the lock. */
  abstract boolean run();
}
