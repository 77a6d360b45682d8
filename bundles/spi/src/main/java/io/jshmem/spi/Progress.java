package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * Work that moves only when some thread of the PE drives it. Implemented by a component;
 * thread-safe and never collective. It may block for its own lock or a window's operation, but
 * never for another PE's program.
 */
@ConsumerType
public interface Progress {
  /**
   * Does a bounded amount of what can be done now, and returns whether there was any. Cheap when
   * idle.
   */
  boolean advance();

  /**
   * Returns whether anything is under way, which the runtime then drives while the program
   * computes.
   */
  boolean isPending();
}
