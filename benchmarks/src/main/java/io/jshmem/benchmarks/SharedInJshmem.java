package io.jshmem.benchmarks;

import io.jshmem.Shmem;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;

/** A named array and a named lock. */
final class SharedInJshmem implements Shared {
  private final SymmetricLongs counter;
  private final SymmetricLock lock;

  SharedInJshmem(Shmem shmem) {
    counter = shmem.heap().longs("counter", 1);
    lock = shmem.heap().lock("lock");
  }

  @Override
  public long count() {
    return counter.at(0).fetchAdd(0, 1);
  }

  @Override
  @SuppressWarnings("LockNotBeforeTry") // Nothing lies between the two calls.
  public void lockAndUnlock() {
    lock.lock();
    lock.unlock();
  }

  /** The objects end with the job. */
  @Override
  public void close() {}
}
