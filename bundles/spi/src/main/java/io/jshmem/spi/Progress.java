package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * Work that advances only when a thread of the PE drives it. A component implements it, for any
 * number of threads. It may block for its own lock or for a window, but never for another PE's
 * program.
 */
@ConsumerType
public interface Progress {
  /** Does a bounded amount of work, and returns whether there was any. Cheap when idle. */
  boolean advance();

  /** Returns whether work is under way. If so, the runtime drives it while the program computes. */
  boolean isPending();
}
