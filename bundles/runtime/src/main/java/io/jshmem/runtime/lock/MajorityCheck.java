package io.jshmem.runtime.lock;

/** Tells whether this PE may change what the job shares. Thread-safe. */
@FunctionalInterface
public interface MajorityCheck {
  /**
   * Returns at once while this PE has its lease. Otherwise it blocks briefly for a new one, and
   * throws a {@code NoMajorityException} if none comes.
   */
  void require();
}
