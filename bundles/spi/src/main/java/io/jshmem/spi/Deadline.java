package io.jshmem.spi;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** When a wait ends early: never, at an interrupt, or also at a given time. Immutable. */
public final class Deadline {
  /** Not even an interrupt ends the wait. */
  public static final Deadline NEVER = new Deadline(false, false, 0);

  /** Only an interrupt ends the wait. */
  public static final Deadline ON_INTERRUPT = new Deadline(true, false, 0);

  /** Keeps the difference between an expiry and the clock from overflowing. */
  private static final long LONGEST_NANOS = Long.MAX_VALUE / 2;

  private final boolean interruptible;
  private final boolean timed;
  private final long expiry;

  private Deadline(boolean interruptible, boolean timed, long expiry) {
    this.interruptible = interruptible;
    this.timed = timed;
    this.expiry = expiry;
  }

  /** Returns the deadline that expires this long from now, or at an interrupt. */
  public static Deadline after(Duration timeout) {
    long nanos = Math.clamp(TimeUnit.NANOSECONDS.convert(timeout), 0, LONGEST_NANOS);
    return new Deadline(true, true, System.nanoTime() + nanos);
  }

  /** Returns whether an interrupt ends the wait. */
  public boolean isInterruptible() {
    return interruptible;
  }

  /** Returns the time that is left, which without a time limit is {@link Long#MAX_VALUE}. */
  public long nanosLeft() {
    return timed ? expiry - System.nanoTime() : Long.MAX_VALUE;
  }

  /** Returns whether the calling thread should give up now. */
  public boolean hasExpired() {
    return (interruptible && Thread.currentThread().isInterrupted()) || nanosLeft() <= 0;
  }
}
