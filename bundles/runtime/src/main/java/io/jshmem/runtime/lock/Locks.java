package io.jshmem.runtime.lock;

import io.jshmem.runtime.failure.FencingTable;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.spi.LockComponent;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Makes a PE's locks. Thread-safe. */
public sealed interface Locks permits PlainLocks, RecoverableLocks {
  /** How many fencing tokens a range has. Its first token is a multiple of this, and not 0. */
  long TOKEN_RANGE = 1L << 24;

  /**
   * For a job that any death aborts.
   *
   * @param tokenRanges blocks, and returns the first token of a range above all earlier ones
   */
  static Locks plain(LocalPe pe, LockComponent component, LongSupplier tokenRanges) {
    return new PlainLocks(pe, component, tokenRanges);
  }

  /**
   * For a job that goes on after a death.
   *
   * @param tokenRanges as for {@link #plain}, and it gives none to a PE that was expelled
   */
  static Locks recoverable(
      LocalPe pe,
      LockComponent component,
      LongSupplier tokenRanges,
      FencingTable fencing,
      Majority majority) {
    return new RecoverableLocks(pe, component, tokenRanges, fencing, majority);
  }

  /** Returns the size of one lock. */
  long bytes();

  /** Returns this PE's end of a lock that all PEs have allocated together. Its home never moves. */
  JobLock collective(String title, long offset, int home, Consumer<JobLock> freeing);

  /** Returns this PE's end of a named lock, whose bytes are at this offset on every PE. */
  JobLock named(String title, long offset, LockHome home, Consumer<JobLock> freeing);
}
