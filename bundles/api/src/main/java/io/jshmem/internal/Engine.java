package io.jshmem.internal;

import io.jshmem.Shmem;
import io.jshmem.ShmemProvider;
import java.util.List;
import java.util.Optional;

/**
 * The OSGi service through which the launcher, or any other embedder, reaches the runtime.
 * Thread-safe.
 */
public interface Engine {
  /**
   * The framework property that tells the runtime to wait for its embedder, and not join by itself.
   */
  String EMBEDDED = "io.jshmem.embedded";

  /**
   * The most PEs in one JVM. Each maps every PE's region, in two pieces if there is a store. Linux
   * allows a process 65,530 mappings by default, and a JVM that finds none left may crash.
   */
  int MOST_THREADS = 128;

  /** Returns a PE that has not joined yet. */
  HostedPe createPe(Host host);

  /** Returns the text of {@code jshmem info}. */
  String describe(Host host);

  /** Returns a parameter's text, if any source sets it. */
  Optional<String> setting(Host host, String parameter);

  /** Returns the resources that {@code jshmem doctor} checks the machine for. */
  Needs needs(Host host);

  /** The sizes of a PE's heap and of its whole region, and why rdma cannot run, if it cannot. */
  record Needs(long heapBytes, long regionBytes, Optional<String> rdmaObstacle) {}

  /** One PE, through any number of inits and closes. */
  interface HostedPe extends ShmemProvider {
    /**
     * Leaves the job, however many inits are still open, and blocks while others need its memory.
     */
    void leave();

    /**
     * Returns a line for each of its waiting threads, or none outside a job. Blocks only briefly.
     */
    List<String> describeWaits();

    /** Joins, and returns a handle whose {@code close} does nothing, for a container to inject. */
    Shmem initForContainer();

    /** Leaves the job, and stops serving this PE's memory without waiting for the others. */
    void leaveAtOnce();
  }
}
