package io.jshmem.p2p.envelope;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * The lock of one PE's engine. It is held for a bounded copy or a short spin at most, so its
 * waiters poll.
 */
final class OfficeLock {
  private static final int SPINS = 50;
  private static final int YIELDS = 20;
  private static final long NAP_NANOS = 20_000;

  private final AtomicBoolean locked = new AtomicBoolean();
  private volatile boolean wanted;

  void lock() {
    if (!locked.compareAndSet(false, true)) {
      contend();
    }
  }

  void unlock() {
    locked.setRelease(false);
  }

  /** Returns whether another thread is waiting, for a holder that merely spins. */
  boolean isWanted() {
    return wanted;
  }

  private void contend() {
    for (int attempt = 0; locked.getOpaque() || !locked.compareAndSet(false, true); attempt++) {
      wanted = true;
      if (attempt < SPINS) {
        Thread.onSpinWait();
      } else if (attempt < SPINS + YIELDS) {
        Thread.yield();
      } else {
        // Virtual threads that only yield can keep the carriers from a holder that was unmounted.
        LockSupport.parkNanos(NAP_NANOS);
      }
    }
    wanted = false;
  }
}
