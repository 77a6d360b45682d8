package io.jshmem.spi;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The puts, gets and atomics of an {@link Endpoint}. They complete without help from the target's
 * program, and without any later call here. They may take effect in any order, except as {@link
 * Endpoint#fence} says. A word is 1, 2, 4 or 8 bytes wide, is aligned, and is never seen torn.
 */
@ConsumerType
public interface RemoteMemory {
  /** Writes bytes, and blocks until the source may be reused. */
  void put(long offset, MemorySegment source);

  /** Reads bytes, and blocks until they are here. */
  void get(long offset, MemorySegment into);

  /** Writes a word. */
  void store(long offset, int width, long bits);

  /** Returns a word, sign-extended. */
  long load(long offset, int width);

  /** Returns whether {@link #atomic} works, and is atomic with the target's own processor. */
  boolean hasAtomics();

  /** Performs an atomic on a word of 4 or 8 bytes, and returns the old value. */
  long atomic(AtomicOperation operation, long offset, int width, long operand, long expected);

  /** Starts a put whose source stays alive and untouched until the next quiet. */
  default void startPut(long offset, MemorySegment source) {
    put(offset, source);
  }

  /** Starts a get that is complete after the next quiet. */
  default void startGet(long offset, MemorySegment into) {
    get(offset, into);
  }

  /** Starts an atomic that completes by the next quiet, and passes on the old value. */
  default void startAtomic(
      AtomicOperation operation,
      long offset,
      int width,
      long operand,
      long expected,
      @Nullable LongConsumer result) {
    long before = atomic(operation, offset, width, operand, expected);
    if (result != null) {
      result.accept(before);
    }
  }

  /**
   * Starts a batch of stores or atomics, in any order, and blocks until the batch may be reused.
   */
  default void startWrites(WordBatch batch) {
    AtomicOperation operation = batch.operation();
    for (int word = 0; word < batch.count(); word++) {
      if (operation == null) {
        store(batch.offset(word), batch.width(), batch.value(word));
      } else {
        startAtomic(operation, batch.offset(word), batch.width(), batch.value(word), 0, null);
      }
    }
  }

  /**
   * Starts a batch of loads, and blocks until the batch may be reused. After the next quiet, the
   * segment has a long for each.
   */
  default void startLoads(WordBatch batch, MemorySegment into) {
    for (int word = 0; word < batch.count(); word++) {
      into.setAtIndex(
          ValueLayout.JAVA_LONG_UNALIGNED, word, load(batch.offset(word), batch.width()));
    }
  }
}
