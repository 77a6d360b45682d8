package io.jshmem.spi.support;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A re-entrant lock for state that every thread needs in order to make progress. An interrupt ends
 * no wait, and stays set.
 *
 * <p>The JDK's locks and monitors wake only their first waiter. If that is a virtual thread for
 * which no carrier is free, all threads behind it wait too. So here a virtual thread never queues,
 * and retries instead. While it holds the lock it must do nothing that parks, such as logging or
 * taking another lock.
 */
public final class ProgressLock implements AutoCloseable {
  private static final int SPINS = 200;
  private static final Backoff RETRIES = new Backoff(0, 50, 20_000, 2_000_000);

  private final ReentrantLock lock = new ReentrantLock();
  private final int spins;

  /** Whether a virtual thread has found it taken. */
  private volatile boolean missed;

  /** Creates a lock. Its waiters spin at first only if {@code maySpin} is set. */
  public ProgressLock(boolean maySpin) {
    this.spins = maySpin ? SPINS : 0;
  }

  public void lock() {
    if (!lock.tryLock()) {
      contend();
    }
  }

  public boolean tryLock() {
    return lock.tryLock();
  }

  public void unlock() {
    lock.unlock();
  }

  /** Takes the lock for a try-with-resources statement. Allocates nothing. */
  @SuppressWarnings("LockNotBeforeTry") // The caller's try releases it.
  public ProgressLock acquire() {
    lock();
    return this;
  }

  @Override
  public void close() {
    unlock();
  }

  /**
   * Returns whether another thread wants the lock, so that one which takes it in a loop should
   * yield first. Each attempt of a virtual thread counts once, as it may not come back soon.
   */
  public boolean isWanted() {
    if (missed) {
      missed = false;
      return true;
    }
    return lock.hasQueuedThreads();
  }

  /** Returns a new set of threads that wait for a change of what this lock guards. */
  public WaitSet newWaitSet() {
    return new WaitSet();
  }

  @SuppressWarnings("LockNotBeforeTry") // The caller's finally releases it.
  private void contend() {
    boolean isVirtual = Thread.currentThread().isVirtual();
    for (int spin = 0; spin < spins; spin++) {
      Thread.onSpinWait();
      if (!lock.isLocked() && lock.tryLock()) {
        return;
      }
      if (isVirtual && spin == 0) {
        missed = true;
      }
    }
    if (isVirtual) {
      retry();
    } else {
      lock.lock();
    }
  }

  private void retry() {
    for (int attempt = 0; !lock.tryLock(); attempt++) {
      missed = true;
      RETRIES.idle(attempt);
    }
  }

  /** This lock's counterpart of a {@code Condition}. Its methods need the lock, held once. */
  public final class WaitSet {
    private final List<Thread> waiters = new ArrayList<>(0);
    private long signals;

    private WaitSet() {}

    /** Releases the lock until a signal comes, or for no reason. Call it in a loop. */
    public void await() {
      Thread self = Thread.currentThread();
      long before = signals;
      waiters.add(self);
      // Under the lock, so that the permit which this discards cannot be a signal's.
      boolean interrupted = Backoff.clearInterrupt();
      unlock();
      try {
        if (self.isVirtual()) {
          // Its timer is all that shows the search for deadlocks that this thread will go on.
          LockSupport.parkNanos(this, TimeUnit.MINUTES.toNanos(1));
        } else {
          LockSupport.park(this);
        }
      } finally {
        lock();
        if (signals == before) {
          waiters.remove(self);
        }
        if (interrupted) {
          self.interrupt();
        }
      }
    }

    /** Wakes every waiter. */
    public void signalAll() {
      if (!waiters.isEmpty()) {
        for (int i = 0; i < waiters.size(); i++) {
          LockSupport.unpark(waiters.get(i));
        }
        waiters.clear();
        signals++;
      }
    }
  }
}
