package io.jshmem.p2p.envelope;

import io.jshmem.spi.support.Backoff;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The lock of one PE's engine; PEs share no lock. It is held for a bounded copy or a short spin at
 * most, so its waiters poll. A virtual thread never parks or yields while it holds the lock; see
 * {@link RemoteWriter}.
 */
final class EngineLock implements AutoCloseable {
  private static final Backoff BACKOFF = new Backoff(50, 20, 20_000, 20_000);

  private final AtomicBoolean locked = new AtomicBoolean();
  private volatile boolean contended;

  /** Takes the lock, which {@link #close} releases. Allocates nothing. */
  EngineLock acquire() {
    if (!locked.compareAndSet(false, true)) {
      contend();
    }
    return this;
  }

  @Override
  public void close() {
    locked.setRelease(false);
  }

  void run(Runnable action) {
    try (var _ = acquire()) {
      action.run();
    }
  }

  /** Returns whether another thread is waiting, so that a holder which only spins can stop. */
  boolean isContended() {
    return contended;
  }

  private void contend() {
    for (int attempt = 0; locked.getOpaque() || !locked.compareAndSet(false, true); attempt++) {
      contended = true;
      BACKOFF.idle(attempt);
    }
    contended = false;
  }
}
