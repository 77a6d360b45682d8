package io.jshmem.runtime.util;

import io.jshmem.spi.support.ProgressLock;

/** A {@link ProgressLock} for try-with-resources, which allocates nothing when it is taken. */
public final class ScopedLock implements AutoCloseable {
  private final ProgressLock lock = new ProgressLock(false);

  /** Takes the lock, which {@link #close} releases. */
  @SuppressWarnings("LockNotBeforeTry") // The caller's try releases it.
  public ScopedLock acquire() {
    lock.lock();
    return this;
  }

  @Override
  public void close() {
    lock.unlock();
  }
}
