package io.jshmem.runtime.wait;

import io.jshmem.ShmemException;
import io.jshmem.runtime.util.Threads;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * A PE's one background thread. It listens to the doorbell, so that waiters can use an ordinary
 * park, which suits virtual threads too. It also drives progress while the program computes.
 */
public final class ProgressThread implements AutoCloseable {
  private static final long TICK_NANOS = 10_000_000;

  // After this many ticks in which the program only waited, the thread ticks more slowly.
  private static final int IDLE_TICKS = 10;
  private static final long IDLE_TICK_NANOS = 100_000_000;

  /** Linking the futex call keeps a core busy for a while, which short jobs should not pay for. */
  private static final long FUTEX_AFTER_NANOS = 1_000_000_000;

  private final Doorbell doorbell;
  private final WaitEngine waits;
  private final Runnable checks;
  private final Consumer<Throwable> onFault;
  private final Thread thread;
  private volatile boolean closed;

  /** Starts the thread, which runs the checks at every tick and ring. */
  public ProgressThread(int pe, WaitEngine waits, Runnable checks, Consumer<Throwable> onFault) {
    this.doorbell = waits.doorbell;
    this.waits = waits;
    this.checks = checks;
    this.onFault = onFault;
    this.thread = Threads.named("jshmem-progress" + pe).unstarted(this::run);
    thread.start();
  }

  private void run() {
    long start = System.nanoTime();
    int lastRings = 0;
    int idleTicks = 0;
    try {
      while (true) {
        int rings = doorbell.rings();
        if (closed) {
          return;
        }
        idleTicks =
            rings == lastRings && waits.isInSameWait() ? Math.min(idleTicks + 1, IDLE_TICKS) : 0;
        driveInBackground(rings != lastRings);
        lastRings = rings;
        checks.run();
        if (System.nanoTime() - start > FUTEX_AFTER_NANOS) {
          doorbell.useFutex();
        }
        doorbell.listen(rings, idleTicks < IDLE_TICKS ? TICK_NANOS : IDLE_TICK_NANOS);
      }
    } catch (RuntimeException | Error e) {
      onFault.accept(e);
      throw e;
    }
  }

  private void driveInBackground(boolean rung) {
    try {
      waits.driveInBackground(rung);
    } catch (ShmemException e) {
      // A peer is lost. The program's threads report that, and this thread carries on.
      waits.fail(() -> e);
    }
  }

  @Override
  public void close() {
    closed = true;
    doorbell.requestProgress();
    LockSupport.unpark(thread);
    Threads.join(thread, Duration.ofSeconds(1));
  }
}
