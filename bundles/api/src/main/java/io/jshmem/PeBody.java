package io.jshmem;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * What each PE runs under {@link Shmem#runThreads}. It is called on all their threads at once. So
 * it must be thread-safe; it may block, and make collective calls.
 */
@ConsumerType
@FunctionalInterface
public interface PeBody {
  /** Runs one PE. It need not close the {@code Shmem}. */
  void run(Shmem shmem) throws Exception;
}
