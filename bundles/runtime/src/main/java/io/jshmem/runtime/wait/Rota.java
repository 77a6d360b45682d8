package io.jshmem.runtime.wait;

import io.jshmem.spi.Wait;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A PE's waiting threads: one that drives, and the sleepers, of which the eldest is next.
 * Thread-safe.
 */
final class Rota {
  private final ReentrantLock lock = new ReentrantLock();
  private final SequencedSet<Waiter> sleepers = new LinkedHashSet<>();
  private final Set<Waiter> polled = new LinkedHashSet<>();
  private volatile @Nullable Waiter driver;
  private volatile int polledCount;

  boolean hasDriver() {
    return driver != null;
  }

  boolean isDriver(Waiter waiter) {
    return waiter.equals(driver);
  }

  /** Returns whether the calling thread is the driver, waiting again from within its duty. */
  boolean isNested() {
    Waiter current = driver;
    return current != null && current.thread.equals(Thread.currentThread());
  }

  void enlist(Waiter waiter) {
    lock.lock();
    try {
      if (driver == null) {
        driver = waiter;
      } else {
        sleepers.add(waiter);
        if (waiter.wait.isPolled()) {
          polled.add(waiter);
          polledCount = polled.size();
        }
      }
    } finally {
      lock.unlock();
    }
  }

  /** Removes a waiter, and if it drove, hands that on. Its wait is not touched afterwards. */
  void leave(Waiter waiter) {
    lock.lock();
    try {
      if (isDriver(waiter)) {
        Waiter next = sleepers.isEmpty() ? null : sleepers.removeFirst();
        polled.remove(next);
        driver = next;
        wakeDriver();
      } else {
        sleepers.remove(waiter);
        polled.remove(waiter);
      }
      polledCount = polled.size();
    } finally {
      lock.unlock();
    }
  }

  /**
   * Wakes the sleepers whose waits are over. Returns whether there was one, or whether to try again
   * soon.
   */
  boolean wakeSatisfied() {
    if (polledCount == 0) {
      return false;
    }
    // A driver that took the lock in every round would starve those who come and go.
    if (lock.hasQueuedThreads() || !lock.tryLock()) {
      LockSupport.parkNanos(1);
      return true;
    }
    try {
      boolean any = false;
      for (Waiter sleeper : polled) {
        if (!sleeper.woken && isOverOrBroken(sleeper.wait)) {
          sleeper.woken = true;
          LockSupport.unpark(sleeper.thread);
          any = true;
        }
      }
      return any;
    } finally {
      lock.unlock();
    }
  }

  List<Waiter> waiters() {
    lock.lock();
    try {
      return Stream.concat(Stream.ofNullable(driver), sleepers.stream()).toList();
    } finally {
      lock.unlock();
    }
  }

  void wakeDriver() {
    Waiter current = driver;
    if (current != null) {
      LockSupport.unpark(current.thread);
    }
  }

  void wakeAll() {
    lock.lock();
    try {
      wakeDriver();
      sleepers.forEach(sleeper -> LockSupport.unpark(sleeper.thread));
    } finally {
      lock.unlock();
    }
  }

  private static boolean isOverOrBroken(Wait wait) {
    try {
      return wait.isOver();
    } catch (RuntimeException e) {
      return true; // Its owner asks again, and gets the exception.
    }
  }
}
