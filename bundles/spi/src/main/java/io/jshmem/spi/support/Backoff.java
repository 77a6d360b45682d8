package io.jshmem.spi.support;

import java.util.concurrent.locks.LockSupport;

/**
 * How a thread idles between two looks at something that another thread is about to change: it
 * spins, then yields, and then parks, each time twice as long up to a limit. The caller counts the
 * attempts from 0, so one instance serves any number of threads.
 */
public record Backoff(int spins, int yields, long shortestParkNanos, long longestParkNanos) {
  /** Returns whether an attempt is past the spins and yields, for a caller that parks by itself. */
  public boolean parks(int attempt) {
    // A count that has overflowed is that of a long wait.
    return attempt < 0 || attempt - spins >= yields;
  }

  /** Idles once. An interrupt does not shorten a park, and stays set. */
  public void idle(int attempt) {
    if (parks(attempt)) {
      int doublings = attempt < 0 ? Integer.MAX_VALUE : attempt - spins - yields;
      park(
          (long)
              Math.min(
                  Math.scalb((double) shortestParkNanos, doublings), (double) longestParkNanos));
    } else if (attempt < spins) {
      Thread.onSpinWait();
    } else {
      Thread.yield();
    }
  }

  /** Parks for at most this long, even if the thread is interrupted, whose flag stays set. */
  public static void park(long nanos) {
    boolean interrupted = Thread.interrupted();
    LockSupport.parkNanos(nanos);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
