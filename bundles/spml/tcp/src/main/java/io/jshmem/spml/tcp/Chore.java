package io.jshmem.spml.tcp;

/** Work that the reactor does when a socket is ready, or when it has been put off. */
abstract class Chore {
  /** Whether it is in the reactor's queue. */
  boolean queued;

  /** Does what needs no waiting, and returns whether there was anything. Under the lock. */
  abstract boolean run();
}
