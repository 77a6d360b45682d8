package io.jshmem.spi;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Put, get and atomics on one PE's region, over whichever route leads there now. Implemented by the
 * runtime; thread-safe and never collective. Gets, loads and atomics block until they have their
 * result, and any operation may block while the route is full or is being replaced. Words are
 * aligned, and are 8 bytes wide unless a width is given.
 */
@ProviderType
public interface Window {
  /** Returns a word, and with it whatever its writer ordered before it. */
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

  /** Gets bytes. */
  void get(long offset, MemorySegment into, long intoOffset, long bytes);

  /**
   * Blocks until the operations through this window are complete, and orders them before later
   * reads.
   */
  void quiet();

  /**
   * Wakes the PE if it sleeps in a wait, so that it sees what was put through this window. Does
   * nothing if it has failed.
   */
  void wake();

  /**
   * Makes the PE drive its {@link Progress} soon, even if its program is computing. Costs a system
   * call.
   */
  void requestProgress();

  /** Swaps a word through the job's {@code atomic} component. */
  long swap(long offset, long value);

  /** Compares and swaps a word through the job's {@code atomic} component. */
  long compareSwap(long offset, long expected, long value);

  /** Adds to a word through the job's {@code atomic} component. */
  long fetchAdd(long offset, long value);

  /**
   * Returns the PE's region if the present route is a mapping, for several accesses in a row. Do
   * not keep it.
   */
  @Nullable MemorySegment mapped();

  /** Returns the present route. Do not keep it. */
  Route route();
}
