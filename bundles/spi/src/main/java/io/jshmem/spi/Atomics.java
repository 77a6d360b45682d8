package io.jshmem.spi;

import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * Atomics on words of 4 or 8 bytes. Implemented by a component; thread-safe and never collective. A
 * method blocks only if it says so.
 */
@ConsumerType
public interface Atomics {
  /**
   * Returns whether an atomic on mapped memory is the processor's, which the runtime may then
   * inline.
   */
  boolean isProcessorOnMapped();

  /** Performs an atomic, and returns what was there, sign-extended. Blocks until it is done. */
  long apply(
      int pe, AtomicOperation operation, long offset, int width, long operand, long expected);

  /**
   * Starts an atomic that is complete after the next quiet, and gives what was there to the
   * consumer, if any. May block, as the default does.
   */
  default void start(
      int pe,
      AtomicOperation operation,
      long offset,
      int width,
      long operand,
      long expected,
      @Nullable LongConsumer result) {
    long before = apply(pe, operation, offset, width, operand, expected);
    if (result != null) {
      result.accept(before);
    }
  }
}
