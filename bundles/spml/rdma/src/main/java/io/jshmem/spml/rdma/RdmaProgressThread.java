package io.jshmem.spml.rdma;

import io.jshmem.spi.Job;
import java.util.concurrent.locks.LockSupport;

/**
 * Serves peers and finishes operations while the program does not. Atomics need that on every
 * device, and so do puts and gets wherever no card performs them.
 */
final class RdmaProgressThread {
  /** While the program polls, sleeping on UCX's events would cost a wake-up for each packet. */
  private static final long STAND_BY_NANOS = 500_000;

  /** How long to look for the next request of a peer before sleeping. */
  private static final long KEEN_NANOS = 20_000;

  /** Not all that lets an operation go on is an event, such as room in a peer's queue. */
  private static final int BUSY_SLEEP_MILLIS = 1;

  private static final int IDLE_SLEEP_MILLIS = 1000;

  private static final long RETRY_NANOS = 100_000_000;

  private final RdmaEngine engine;
  private final Job job;
  private final Thread thread;
  private volatile boolean stopping;
  private long workedAt;

  RdmaProgressThread(RdmaEngine engine, Job job) {
    this.engine = engine;
    this.job = job;
    thread =
        Thread.ofPlatform()
            .name("jshmem-rdma-" + job.pe())
            .daemon()
            .inheritInheritableThreadLocals(false)
            .unstarted(this::run);
  }

  void start() {
    thread.start();
  }

  /** Returns once the thread has ended. An interrupt stays set. */
  void stop() {
    engine.lock.lock();
    try {
      // Under the lock, as arming the worker would swallow the signal.
      stopping = true;
      engine.worker.signal();
    } finally {
      engine.lock.unlock();
    }
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    while (!stopping) {
      try {
        turn();
      } catch (RuntimeException | Error e) {
        // Without this thread no route times out, and a blocked call would sleep for ever.
        warn(e);
        LockSupport.parkNanos(RETRY_NANOS);
      }
    }
  }

  private void warn(Throwable fault) {
    try {
      job.log(System.Logger.Level.WARNING, "rdma failed to serve, and tries again: " + fault);
    } catch (RuntimeException | Error _) {
      // There is no memory for the message either. The thread matters more.
    }
  }

  private void turn() {
    // An interrupt would keep this thread from sleeping.
    Thread.interrupted();
    if (engine.isPolled()) {
      standBy();
      return;
    }
    int millis = serve();
    if (millis > 0) {
      engine.worker.sleep(millis);
    } else if (!engine.maySpin || engine.lock.isWanted()) {
      Thread.yield();
    }
  }

  private void standBy() {
    if (engine.lock.tryLock()) {
      try {
        engine.tend();
      } finally {
        engine.lock.unlock();
      }
    }
    LockSupport.parkNanos(STAND_BY_NANOS);
  }

  /** Returns how long the thread may then sleep. */
  private int serve() {
    engine.lock.lock();
    try {
      engine.tend();
      if (engine.advance()) {
        workedAt = System.nanoTime();
        return 0;
      }
      if (stopping
          || (engine.maySpin && System.nanoTime() - workedAt < KEEN_NANOS)
          || !engine.worker.arm()) {
        return 0;
      }
      if (engine.isBusy()) {
        return BUSY_SLEEP_MILLIS;
      }
      engine.setDormant();
      return IDLE_SLEEP_MILLIS;
    } finally {
      engine.lock.unlock();
    }
  }
}
