package io.jshmem;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Implements the static methods of {@link Shmem} for one PE. The launcher and the runtime provide
 * it; programs do not use it, and it may change in any release. Thread-safe.
 */
public interface ShmemProvider {
  /** See {@link Shmem#init()}. */
  Shmem init();

  /** See {@link Shmem#isInitialized()}. */
  boolean isInitialized();

  /** See {@link Shmem#runThreads(int, Map, PeBody)}. */
  void runThreads(int pes, Map<String, String> parameters, PeBody body);

  /** Sets the provider of the process, or with null withdraws it. */
  static void install(@Nullable ShmemProvider provider) {
    Providers.install(provider);
  }

  /**
   * Gives the calling thread, and those that it starts, a provider of their own until the result is
   * closed.
   */
  static AutoCloseable bind(ShmemProvider provider) {
    return Providers.bind(provider);
  }
}
