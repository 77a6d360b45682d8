package io.jshmem.runtime.lock;

import java.util.function.Consumer;

/** Creates a PE's locks. Thread-safe. */
public sealed interface Locks permits PlainLocks, RecoverableLocks {
  /** How many fencing tokens a range has. Its first token is a multiple of this, and not 0. */
  long TOKEN_RANGE = 1L << 24;

  /** Returns the size of one lock. */
  long bytes();

  /** Returns this PE's handle of a lock that all PEs allocated together. Its home never moves. */
  JobLock collective(String label, long offset, int home, Consumer<JobLock> onFree);

  /** Returns this PE's handle of a named lock, whose bytes are at this offset on every PE. */
  JobLock named(String label, long offset, LockHome home, Consumer<JobLock> onFree);
}
