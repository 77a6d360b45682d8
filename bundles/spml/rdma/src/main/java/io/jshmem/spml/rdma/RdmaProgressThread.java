package io.jshmem.spml.rdma;

import io.jshmem.spi.Job;
import io.jshmem.spi.support.ServiceThreads;
import java.util.concurrent.locks.LockSupport;

/**
 * Serves the peers' requests and completes this PE's operations while the program does not. Atomics
 * always need it, and puts and gets do wherever no card performs them.
 */
final class RdmaProgressThread {
  /**
   * How long it parks while the program polls. Sleeping on UCX's events would wake it per packet.
   */
  private static final long STAND_BY_NANOS = 1_000_000;

  /** How long to look for the next request of a peer before sleeping. */
  private static final long SPIN_NANOS = 20_000;

  /** Short, because UCX raises no event for some changes, such as new room in a peer's queue. */
  private static final int BUSY_SLEEP_MILLIS = 1;

  private static final int IDLE_SLEEP_MILLIS = 1000;

  private final RdmaEngine engine;
  private final Job job;
  private final Thread thread;
  private volatile boolean stopping;
  private long workedAt;

  RdmaProgressThread(RdmaEngine engine, Job job) {
    this.engine = engine;
    this.job = job;
    thread = ServiceThreads.create("jshmem-rdma-" + job.pe(), this::run);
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
    ServiceThreads.join(thread);
  }

  private void run() {
    while (!stopping) {
      try {
        runOnce();
      } catch (RuntimeException | Error e) {

        ServiceThreads.recover(job, "rdma", e);
      }
    }
  }

  private void runOnce() {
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
        engine.maintain();
      } finally {
        engine.lock.unlock();
      }
    }
    LockSupport.parkNanos(STAND_BY_NANOS);
  }

  /** Does one round of work, and returns for how many milliseconds the thread may then sleep. */
  private int serve() {
    engine.lock.lock();
    try {
      engine.maintain();
      if (engine.advance()) {
        workedAt = System.nanoTime();
        return 0;
      }
      if (stopping
          || (engine.maySpin && System.nanoTime() - workedAt < SPIN_NANOS)
          || !engine.worker.arm()) {
        return 0;
      }
      if (engine.isBusy()) {
        return BUSY_SLEEP_MILLIS;
      }
      engine.beginLongSleep();
      return IDLE_SLEEP_MILLIS;
    } finally {
      engine.lock.unlock();
    }
  }
}
