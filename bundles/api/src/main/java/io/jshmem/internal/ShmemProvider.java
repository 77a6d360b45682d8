package io.jshmem.internal;

import io.jshmem.PeBody;
import io.jshmem.Shmem;
import java.util.Map;

/** What stands behind the static methods of {@link Shmem}, for one PE. Thread-safe. */
public interface ShmemProvider {
  /** See {@link Shmem#init()}. */
  Shmem init();

  /** See {@link Shmem#isInitialized()}. */
  boolean isInitialized();

  /** See {@link Shmem#runThreads(int, Map, PeBody)}. */
  void runThreads(int pes, Map<String, String> parameters, PeBody body);
}
