package io.jshmem.spi.support;

import io.jshmem.spi.Job;

/** Creates and ends the threads on which components serve their peers. */
public final class ServiceThreads {
  private static final long RETRY_NANOS = 100_000_000;

  private ServiceThreads() {}

  /** Returns an unstarted daemon thread that keeps none of its creator's thread-local values. */
  public static Thread create(String name, Runnable task) {
    return Thread.ofPlatform()
        .name(name)
        .daemon()
        .inheritInheritableThreadLocals(false)
        .unstarted(task);
  }

  /**
   * Logs an error of a transport's thread, and parks before the thread tries again. The thread must
   * go on: without it no route times out, and a blocked call would sleep for ever.
   */
  public static void recover(Job job, String transport, Throwable error) {
    try {
      job.log(
          System.Logger.Level.WARNING, transport + " failed to serve, and tries again: " + error);
    } catch (RuntimeException | Error _) {
      // There is no memory for the message either.
    }
    Backoff.park(RETRY_NANOS);
  }

  /** Blocks until a thread has ended. An interrupt does not end the wait, and stays set. */
  public static void join(Thread thread) {
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException _) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
