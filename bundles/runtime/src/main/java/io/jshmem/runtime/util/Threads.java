package io.jshmem.runtime.util;

import io.jshmem.spi.support.Backoff;
import java.time.Duration;

/** Makes the runtime's own threads, and waits for them. */
public final class Threads {
  private static final Backoff BACKOFF = new Backoff(0, 100, 50_000, 50_000);

  private Threads() {}

  /** Idles between two polls of what another thread is about to finish. Attempts count from 0. */
  public static void backOff(int attempt) {
    BACKOFF.idle(attempt);
  }

  /** Waits for a thread to end, unless it is the calling one. An interrupt is kept for later. */
  public static void join(Thread thread, Duration limit) {
    boolean interrupted = Thread.interrupted();
    try {
      if (!thread.equals(Thread.currentThread())) {
        thread.join(limit);
      }
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns a builder of the runtime's background threads. */
  public static Thread.Builder.OfPlatform named(String name) {
    return Thread.ofPlatform().name(name).daemon().inheritInheritableThreadLocals(false);
  }
}
