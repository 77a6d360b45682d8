package io.jshmem;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * What each PE runs under {@link Shmem#runThreads}. All the PEs' threads call the same object at
 * once.
 */
@ConsumerType
@FunctionalInterface
public interface PeBody {
  /** Runs one PE. It need not close the {@code Shmem}. */
  void run(Shmem shmem) throws Exception;
}
