package io.jshmem.spi;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Put, get and atomics on one PE's region, over the current route. The runtime implements it.
 * Thread-safe. Any operation may block while the route is congested or is being swapped. Words are
 * aligned, and are 8 bytes wide unless a width is given.
 */
@ProviderType
public interface Window {
  /** Reads a word with acquire semantics. */
  long load(long offset);

  /** Like {@link #load(long)}, for a word of any width. */
  long load(long offset, int width);

  /** Puts a word. */
  void store(long offset, long value);

  /** Puts a word of any width. */
  void store(long offset, int width, long bits);

  /** Puts a word that takes effect after all that was put through this window before. */
  void publish(long offset, long value);

  /** Puts bytes, and blocks until the source may be reused. */
  void put(long offset, MemorySegment source, long sourceOffset, long bytes);

  /**
   * Puts bytes, publishes a word and wakes the PE. It is for data that the PE waits for, so a
   * barrier does not complete it, which saves the barrier a round trip.
   */
  default void deliver(long offset, MemorySegment data, long flagOffset, long flag) {
    put(offset, data, 0, data.byteSize());
    publish(flagOffset, flag);
    wake();
  }

  /** Gets bytes. */
  void get(long offset, MemorySegment into, long intoOffset, long bytes);

  /** Completes the operations through this window, and orders them before later reads. */
  void quiet();

  /**
   * Wakes the PE if it sleeps in a wait, so that it sees what was put through this window. Does
   * nothing if it has failed.
   */
  void wake();

  /** Makes the PE drive its {@link Progress} soon, even while it computes. Costs a system call. */
  void requestProgress();

  /** Swaps a word through the job's {@code atomic} component. */
  long swap(long offset, long value);

  /** Compares and swaps a word through the job's {@code atomic} component. */
  long compareSwap(long offset, long expected, long value);

  /** Adds to a word through the job's {@code atomic} component. */
  long fetchAdd(long offset, long value);

  /** Returns the PE's region if the current route is a mapping. Do not keep it beyond one call. */
  @Nullable MemorySegment mapped();

  /** Returns the present route. Do not keep it. */
  Route route();
}
