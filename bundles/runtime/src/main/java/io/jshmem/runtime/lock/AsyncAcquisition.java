package io.jshmem.runtime.lock;

import io.jshmem.spi.Deadline;
import io.jshmem.spi.support.Backoff;
import io.jshmem.spi.support.DeliveryFailure;
import io.jshmem.spi.support.ProgressLock;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to acquire a lock, which a helper thread makes for a caller. Joining and leaving the
 * lock's queue wait for other PEs, which may be paused, and cannot be cancelled. So a caller whose
 * deadline has passed abandons the attempt, and the helper finishes it alone.
 */
final class AsyncAcquisition implements Runnable {
  /** Cleans up after an abandoned attempt. */
  interface Cleanup {
    /** On the caller's thread, before {@link #finish} can run. Must not block. */
    void abandon();

    /** On the helper's thread, once the attempt has ended. */
    void finish(boolean acquired);
  }

  /** Extra time for the round trips, so that an attempt with a short timeout can succeed. */
  private static final Duration GRACE = Duration.ofMillis(200);

  private final Thread caller = Thread.currentThread();
  private final BooleanSupplier attempt;
  private final Cleanup cleanup;
  private final ProgressLock lock = new ProgressLock(false);

  // Guarded by the lock.
  private @Nullable Thread helper;
  private boolean interrupted;
  private boolean abandoned;

  // The volatile write of over publishes the two fields before it.
  private boolean acquired;
  private @Nullable Throwable failure;
  private volatile boolean over;

  AsyncAcquisition(BooleanSupplier attempt, Cleanup cleanup) {
    this.attempt = attempt;
    this.cleanup = cleanup;
  }

  @Override
  public void run() {
    try (var _ = lock.acquire()) {
      helper = Thread.currentThread();
      if (interrupted) {
        helper.interrupt();
      }
    }
    try {
      acquired = attempt.getAsBoolean();
    } catch (RuntimeException | Error e) {
      failure = e;
    }
    if (complete()) {
      LockSupport.unpark(caller);
    } else {
      cleanup.finish(acquired);
    }
  }

  /** For the caller: blocks until the attempt has ended, or abandons it and returns false. */
  boolean await(Deadline deadline) {
    while (!over && !deadline.hasExpired()) {
      if (deadline.isInterruptible()) {
        LockSupport.parkNanos(this, deadline.nanosLeft());
      } else {
        Backoff.park(deadline.nanosLeft());
      }
    }
    if (!over && deadline.isInterruptible() && caller.isInterrupted()) {
      forwardInterrupt();
    }
    for (Deadline grace = Deadline.after(GRACE); !over && grace.nanosLeft() > 0; ) {
      Backoff.park(grace.nanosLeft());
    }
    return over || !abandon();
  }

  /** Returns whether an attempt that has ended got the lock, or throws what it threw. */
  boolean result() {
    DeliveryFailure.rethrow(failure);
    return acquired;
  }

  /** Ends the attempt. Returns false if the caller has abandoned it. */
  private boolean complete() {
    try (var _ = lock.acquire()) {
      helper = null;
      over = true;
      return !abandoned;
    }
  }

  private void forwardInterrupt() {
    try (var _ = lock.acquire()) {
      interrupted = true;
      if (helper != null) {
        helper.interrupt();
      }
    }
  }

  /** Returns false if the attempt has ended already, and so cannot be abandoned. */
  private boolean abandon() {
    try (var _ = lock.acquire()) {
      abandoned = !over;
      if (abandoned) {
        cleanup.abandon();
      }
      return abandoned;
    }
  }
}
