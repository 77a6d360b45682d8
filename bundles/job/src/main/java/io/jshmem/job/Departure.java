package io.jshmem.job;

import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.pe.FailurePolicy;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.spi.Deadline;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/**
 * Shuts down a PE whose program has closed. A mapping outlives its PE, but a network transport does
 * not. So if peers use one, a thread keeps the transports running until all PEs have closed.
 */
final class Departure {
  private static final long LONGEST_PARK_NANOS = 20_000_000;
  private static final long POLL_NANOS = 2_000_000;

  private final ConfiguredJob job;
  private final Presence presence;
  private final FailurePolicy policy;
  private final Teardown program;
  private final Teardown service;
  private final CompletableFuture<Boolean> over = new CompletableFuture<>();
  private volatile boolean cutShort;
  private volatile List<Integer> awaited = List.of();

  Departure(
      ConfiguredJob job,
      Presence presence,
      FailurePolicy policy,
      Teardown program,
      Teardown service) {
    this.job = job;
    this.presence = presence;
    this.policy = policy;
    this.program = program;
    this.service = service;
  }

  void begin(boolean serving) {
    program.run();
    if (serving && presence.isNeeded()) {
      awaited = presence.remaining().boxed().toList();
      job.host().lingering(over);
      // Not a daemon, so that the JVM keeps running after the program's last thread has ended.
      Thread.ofPlatform()
          .name("jshmem-linger" + job.pe())
          .daemon(false)
          .inheritInheritableThreadLocals(false)
          .start(this::linger);
    } else {
      end();
    }
  }

  boolean isOver() {
    return over.isDone();
  }

  /** Returns whether no later job of the same name can form before this is over. */
  boolean blocksNextJob() {
    return job.survivesFailures();
  }

  void await() {
    over.join();
  }

  /** Returns false if the deadline runs out first. */
  boolean await(Deadline deadline) {
    while (!isOver() && !deadline.hasExpired()) {
      LockSupport.parkNanos(POLL_NANOS);
    }
    return isOver();
  }

  /** Returns the PEs that have not closed yet. */
  List<Integer> awaited() {
    return awaited;
  }

  /** Stops serving although peers may still need this PE, and returns once everything is closed. */
  void cutShort() {
    cutShort = true;
    await();
  }

  private void linger() {
    try {
      for (long start = System.nanoTime(); !cutShort && presence.isNeeded(); ) {
        awaited = presence.remaining().boxed().toList();
        policy.watchDeaths();
        Thread.interrupted();
        LockSupport.parkNanos(
            Math.clamp((System.nanoTime() - start) / 8, 200_000, LONGEST_PARK_NANOS));
      }
      if (cutShort) {
        presence.onEarlyStop();
      }
    } finally {
      end();
    }
  }

  private void end() {
    try {
      service.run();
    } finally {
      over.complete(true);
    }
  }
}
