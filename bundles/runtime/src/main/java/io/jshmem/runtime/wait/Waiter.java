package io.jshmem.runtime.wait;

import io.jshmem.spi.Wait;

/**
 * One thread in one long wait. It is never reused, so a late wake-up cannot affect another wait.
 */
final class Waiter {
  final Thread thread = Thread.currentThread();
  final Wait wait;
  final boolean mayDrive;
  private final long since = System.nanoTime();

  /** Set by the driver when it finds the wait over, and cleared by the owner before it polls. */
  volatile boolean woken;

  /** When it last polled, or became the driver. */
  volatile long polledAt;

  /** Set when it is replaced as the driver for having stalled, until it runs again. */
  volatile boolean demoted;

  Waiter(Wait wait, boolean mayDrive) {
    this.wait = wait;
    this.mayDrive = mayDrive;
  }

  /** Called by another thread, so the wait may have ended and its subject be gone. */
  WaitEngine.WaitInfo describe() {
    try {
      return describe(wait.describe());
    } catch (RuntimeException e) {
      return describe("something that has just ended");
    }
  }

  WaitEngine.WaitInfo describe(String subject) {
    return new WaitEngine.WaitInfo(
        thread.getName().isEmpty() ? "#" + thread.threadId() : thread.getName(),
        (System.nanoTime() - since) / 1e9,
        subject);
  }
}
