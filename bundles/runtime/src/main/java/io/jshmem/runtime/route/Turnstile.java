package io.jshmem.runtime.route;

import io.jshmem.spi.Patience;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Counts the calls that are inside something, until it is shut for good and they have drained. */
final class Turnstile {
  private static final int SHUT = Integer.MIN_VALUE;
  private static final int YIELDS = 100;
  private static final long NAP_NANOS = 50_000;

  private final AtomicInteger state = new AtomicInteger();
  private boolean replaced;

  /** Returns false if it is shut. Otherwise {@link #leave} must follow. */
  boolean enter() {
    if (state.incrementAndGet() > 0) {
      return true;
    }
    leave();
    return false;
  }

  void leave() {
    state.decrementAndGet();
  }

  void shut() {
    state.updateAndGet(calls -> calls | SHUT);
  }

  /** Blocks until the last call has left a shut one. */
  void drain() {
    drain(Patience.ENDLESS);
  }

  /** Returns false if the patience runs out first. */
  boolean drain(Patience patience) {
    for (int look = 0; state.get() != SHUT; look++) {
      if (patience.isSpent()) {
        return false;
      }
      if (look < YIELDS) {
        Thread.yield();
      } else {
        LockSupport.parkNanos(NAP_NANOS);
      }
    }
    return true;
  }

  /** Tells those who found it shut to look again. */
  synchronized void markReplaced() {
    replaced = true;
    notifyAll();
  }

  /**
   * Returns false if the time runs out first. Not through the waiting primitive, whose progress
   * would come back here, with the locks that the caller holds.
   */
  synchronized boolean awaitReplacement(long nanos) {
    long start = System.nanoTime();
    boolean interrupted = false;
    for (long left = nanos; !replaced && left > 0; left = nanos - (System.nanoTime() - start)) {
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return replaced;
  }
}
