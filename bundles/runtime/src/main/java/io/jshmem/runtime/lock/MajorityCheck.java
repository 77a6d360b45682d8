package io.jshmem.runtime.lock;

/** Checks that this PE may change the job's shared state. Thread-safe. */
@FunctionalInterface
public interface MajorityCheck {
  /**
   * Returns at once while this PE has its lease. Otherwise it blocks briefly for a new one, and
   * throws a {@code NoMajorityException} if none comes.
   */
  void require();
}
