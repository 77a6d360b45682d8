package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * Work that moves only when some thread of the PE drives it. Implemented by a component;
 * thread-safe.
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
