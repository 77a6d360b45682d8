package io.jshmem.spi.support;

import java.util.concurrent.locks.LockSupport;

/**
 * How a thread idles between two checks of something that another thread is about to change: it
 * spins, then yields, and then parks, each time twice as long up to a limit. The caller counts the
 * attempts from 0, so one instance serves any number of threads.
 */
public record Backoff(int spins, int yields, long shortestParkNanos, long longestParkNanos) {
  private static final long INTERRUPTED_PARK_NANOS = 1_000_000;

  /** Returns whether an attempt is past the spins and yields, for a caller that parks by itself. */
  public boolean parks(int attempt) {
    // A count that has overflowed is that of a long wait.
    return attempt < 0 || attempt - spins >= yields;
  }

  /** Idles once. An interrupt stays set; see {@link #park}. */
  public void idle(int attempt) {
    if (parks(attempt)) {
      int doublings = attempt < 0 ? Integer.MAX_VALUE : attempt - spins - yields;
      double nanos = Math.scalb((double) shortestParkNanos, doublings);
      park((long) Math.min(nanos, (double) longestParkNanos));
    } else if (attempt < spins) {
      Thread.onSpinWait();
    } else {
      Thread.yield();
    }
  }

  /**
   * Parks for at most this long, and may return early. An interrupt stays set, and does not make it
   * return at once: an interrupted thread parks for up to a millisecond.
   */
  public static void park(long nanos) {
    if (clearInterrupt()) {
      // The limit bounds the delay if the permit that was discarded came from an unpark.
      LockSupport.parkNanos(Math.min(nanos, INTERRUPTED_PARK_NANOS));
      Thread.currentThread().interrupt();
    } else {
      LockSupport.parkNanos(nanos);
    }
  }

  /**
   * Clears this thread's interrupt, and returns whether it was set. It then also discards the
   * permit that every interrupt leaves, or a loop that parks and restores the interrupt would spin.
   */
  static boolean clearInterrupt() {
    boolean interrupted = Thread.interrupted();
    if (interrupted) {
      LockSupport.unpark(Thread.currentThread());
      LockSupport.park();
    }
    return interrupted;
  }
}
