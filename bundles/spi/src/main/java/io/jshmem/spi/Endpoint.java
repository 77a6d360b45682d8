package io.jshmem.spi;

import java.lang.foreign.MemorySegment;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A route to one PE on which each operation calls the transport. A component implements it, for any
 * number of threads. Any operation may block while the link is congested.
 *
 * <p>Operations complete without help from the target's program, and without any later call here.
 * They may take effect in any order, except as {@link #fence} says. A word is 1, 2, 4 or 8 bytes
 * wide, is aligned, and is never seen torn.
 *
 * <p>An interrupt does not end a call, and stays set. If the link breaks, the endpoint calls {@link
 * Region#reportTrouble}, and its calls block until the runtime hands it over or abandons it.
 */
@ConsumerType
public non-sealed interface Endpoint extends Route {
  /** The state of the link and of the PE at its far end. */
  enum Health {
    /** The PE has not answered yet. */
    UNKNOWN,
    /** The PE has answered, and no answer is overdue. */
    WELL,
    /** The link has failed for good, or been silent for too long. The PE may live. */
    BROKEN,
    /** The PE's process is gone. */
    DEAD,
    /** The PE has declared this one dead, and has fenced it. */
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

  /** Returns whether {@link #atomic} works, and is atomic with the target's own processor. */
  boolean hasAtomics();

  /** Performs an atomic on a word of 4 or 8 bytes, and returns the old value. */
  long atomic(AtomicOperation operation, long offset, int width, long operand, long expected);

  /** Starts a put whose source stays untouched until the next quiet. */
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

  /** Makes the writes and atomics issued so far take effect before any issued later. */
  void fence();

  /** Blocks until every operation issued so far is complete. */
  void quiet();

  /** Calls {@link Region#wake} on the target, after the operations issued so far. */
  void wake(boolean force);

  /** Returns the state without blocking, and pings a PE that has been silent for a while. */
  default Health health() {
    return Health.WELL;
  }

  /**
   * Fails over to another route to the same PE, and completes the outstanding operations there
   * exactly once, which may block. A call that has had no effect or is safe to repeat then throws a
   * {@link ReroutedException}, as do all later calls. A blocking atomic with an unknown outcome
   * throws a {@link io.jshmem.ShmemException}.
   *
   * @throws io.jshmem.ShmemException if an operation whose call has returned has an unknown outcome
   */
  default void handOver(Endpoint next) {
    quiet();
  }

  /** Closes the route. Its blocked and later calls throw what the supplier gives. */
  default void abandon(Supplier<RuntimeException> cause) {}
}
