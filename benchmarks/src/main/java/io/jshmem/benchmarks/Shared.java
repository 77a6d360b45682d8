package io.jshmem.benchmarks;

/** A counter and a lock that two processes have found by name. */
interface Shared extends AutoCloseable {
  /** Adds one, and returns the count that was there. */
  long count();

  void lockAndUnlock();

  @Override
  void close();
}
