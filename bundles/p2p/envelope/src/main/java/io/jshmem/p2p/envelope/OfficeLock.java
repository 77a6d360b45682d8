package io.jshmem.p2p.envelope;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The lock of one PE's engine. It is held for a bounded copy or a short spin at most, so it spins
 * and yields.
 */
final class OfficeLock {
  private static final int SPINS = 50;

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
      } else {
        Thread.yield();
      }
    }
    wanted = false;
  }
}
