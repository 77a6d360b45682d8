package io.jshmem.spi;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * When a wait is given up: never, at an interrupt, or also at a deadline. Immutable, so
 * thread-safe; nothing here blocks or is collective.
 */
public final class Patience {
  /** Not even an interrupt ends the wait. */
  public static final Patience ENDLESS = new Patience(false, false, 0);

  /** Only an interrupt ends the wait. */
  public static final Patience UNTIL_INTERRUPTED = new Patience(true, false, 0);

  /** Leaves room for deadlines to be compared by their difference. */
  private static final long LONGEST_NANOS = Long.MAX_VALUE / 2;

  private final boolean interruptible;
  private final boolean timed;
  private final long deadline;

  private Patience(boolean interruptible, boolean timed, long deadline) {
    this.interruptible = interruptible;
    this.timed = timed;
    this.deadline = deadline;
  }

  /** Returns the patience that ends after this long from now, or at an interrupt. */
  public static Patience of(Duration timeout) {
    long nanos = Math.clamp(TimeUnit.NANOSECONDS.convert(timeout), 0, LONGEST_NANOS);
    return new Patience(true, true, System.nanoTime() + nanos);
  }

  /** Returns whether an interrupt ends the wait. */
  public boolean isInterruptible() {
    return interruptible;
  }

  /** Returns the time that is left, which without a deadline is {@link Long#MAX_VALUE}. */
  public long nanosLeft() {
    return timed ? deadline - System.nanoTime() : Long.MAX_VALUE;
  }

  /** Returns whether the calling thread should give up now. */
  public boolean isSpent() {
    return (interruptible && Thread.currentThread().isInterrupted()) || nanosLeft() <= 0;
  }
}
