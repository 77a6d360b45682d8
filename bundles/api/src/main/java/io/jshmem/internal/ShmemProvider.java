package io.jshmem.internal;

import io.jshmem.Shmem;

/** What stands behind the static methods of {@link Shmem}, for one PE. Thread-safe. */
public interface ShmemProvider {
  /** See {@link Shmem#init()}. */
  Shmem init();

  /** See {@link Shmem#isInitialized()}. */
  boolean isInitialized();
}
