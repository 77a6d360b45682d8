package io.jshmem.runtime.wait;

import io.jshmem.spi.Wait;

/**
 * One thread in one long wait. It is made for that wait alone, so a late wake-up cannot hit
 * another.
 */
final class Waiter {
  final Thread thread = Thread.currentThread();
  final Wait wait;

  /**
   * Set by the driver when it finds the wait over, and cleared by the owner before it looks itself.
   */
  volatile boolean woken;

  Waiter(Wait wait) {
    this.wait = wait;
  }
}
