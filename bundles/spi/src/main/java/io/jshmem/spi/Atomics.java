package io.jshmem.spi;

import static java.util.Objects.requireNonNull;

import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;

/** Atomics on words of 4 or 8 bytes. A component implements it, for any number of threads. */
@ConsumerType
public interface Atomics {
  /** Returns whether the runtime may use the processor's atomics on mapped memory instead. */
  boolean isProcessorOnMapped();

  /** Performs an atomic, and returns the old value, sign-extended. */
  long apply(
      int pe, AtomicOperation operation, long offset, int width, long operand, long expected);

  /** Starts an atomic that completes by the next quiet, and passes on the old value. May block. */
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

  /** Starts a batch of atomics that complete by the next quiet. May block. */
  default void start(int pe, WordBatch batch) {
    AtomicOperation operation = requireNonNull(batch.operation());
    for (int word = 0; word < batch.count(); word++) {
      start(pe, operation, batch.offset(word), batch.width(), batch.value(word), 0, null);
    }
  }
}
