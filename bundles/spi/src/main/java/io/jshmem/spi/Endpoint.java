package io.jshmem.spi;

import java.lang.foreign.MemorySegment;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A route on which each operation calls its transport. Implemented by a component; thread-safe and
 * never collective. An operation that returns data blocks until it has them, and any may block
 * while the link is full.
 *
 * <p>Operations complete without the target's program taking part, and without any later call here.
 * They may take effect in any order, except as {@link #fence} says. A word is 1, 2, 4 or 8 bytes
 * wide, is aligned, and is never seen torn.
 *
 * <p>An interrupt ends no call, and stays set. Nor does a broken link: the endpoint reports that by
 * {@link Region#reportTrouble}, and its calls block until the runtime has decided.
 */
@ConsumerType
public non-sealed interface Endpoint extends Route {
  /**
   * What is known of the link and of the PE at its end. Immutable, so thread-safe; nothing here
   * blocks or is collective.
   */
  enum Health {
    /** The PE has not answered yet. */
    UNKNOWN,
    /** The PE has answered, and no answer is overdue. */
    WELL,
    /** The link has failed for good, or been silent for too long. The PE may live. */
    BROKEN,
    /** The PE's process is gone. */
    DEAD,
    /** The PE has declared this one dead, and takes nothing more from it. */
    REFUSED
  }

  /** Writes bytes, and blocks until the source may be reused. */
  void put(long offset, MemorySegment source);

  /** Reads bytes, and blocks until they are here. */
  void get(long offset, MemorySegment into);

  /** Writes a word. */
  void store(long offset, int width, long bits);

  /** Returns a word, sign-extended. */
  long load(long offset, int width);

  /** Returns whether {@link #atomic} works, and excludes the atomics of the target's processor. */
  boolean hasAtomics();

  /** Performs an atomic on a word of 4 or 8 bytes, and returns what was there. */
  long atomic(AtomicOperation operation, long offset, int width, long operand, long expected);

  /** Starts a put whose source stays untouched until the next quiet. */
  default void startPut(long offset, MemorySegment source) {
    put(offset, source);
  }

  /** Starts a get that is complete after the next quiet. */
  default void startGet(long offset, MemorySegment into) {
    get(offset, into);
  }

  /**
   * Starts an atomic that is complete after the next quiet, and gives what was there to the
   * consumer, if any.
   */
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

  /** Makes the writes and atomics issued so far take effect before any issued later. */
  void fence();

  /** Blocks until every operation issued so far is complete. */
  void quiet();

  /**
   * Calls {@link Region#wake} on the target, once the operations issued so far have taken effect.
   */
  void wake(boolean insist);

  /**
   * Returns what is known now, without blocking. If the PE has not been heard lately it is asked
   * for a sign of life, so that calling again and again finds a failure.
   */
  default Health health() {
    return Health.WELL;
  }

  /**
   * Gives this broken route up for another to the same PE, and finishes over that what is
   * outstanding, exactly once; it may block for that. A call that has done nothing, or may be
   * repeated, then throws a {@link ReroutedException}, as do all later ones. A blocking atomic
   * whose fate is unknown throws a {@link io.jshmem.ShmemException}.
   *
   * @throws io.jshmem.ShmemException if the fate is unknown of an operation whose call has returned
   *     already
   */
  default void handOver(Endpoint next) {
    quiet();
  }

  /**
   * Gives this route up, and frees what it holds. Its calls, blocked or later, throw what the
   * supplier gives.
   */
  default void abandon(Supplier<RuntimeException> cause) {}
}
