package io.jshmem.runtime.wait;

import io.jshmem.spi.Wait;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.SequencedSet;
import java.util.concurrent.ConcurrentLinkedQueue;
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

  /**
   * Read without the lock: a wait may block on a silent PE, until a thread that needs the lock
   * gives that PE up.
   */
  private final Queue<Waiter> polled = new ConcurrentLinkedQueue<>();

  private volatile @Nullable Waiter driver;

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
        }
      }
    } finally {
      lock.unlock();
    }
  }

  /**
   * Removes a waiter, and if it drove, hands that on. A look at its wait that is under way goes on,
   * to no effect.
   */
  void leave(Waiter waiter) {
    lock.lock();
    try {
      if (isDriver(waiter)) {
        Waiter next = sleepers.isEmpty() ? null : sleepers.removeFirst();
        stopPolling(next);
        driver = next;
        wakeDriver();
      } else {
        sleepers.remove(waiter);
        stopPolling(waiter);
      }

    } finally {
      lock.unlock();
    }
  }

  /** Wakes the sleepers whose waits are over, and returns whether there was one. */
  boolean wakeSatisfied() {
    if (polled.isEmpty()) {
      return false;
    }
    boolean any = false;
    // A copy, or a stream of newcomers could keep the driver from its own wait.
    for (Waiter sleeper : polled.toArray(Waiter[]::new)) {
      if (!sleeper.woken && isOverOrBroken(sleeper.wait)) {
        sleeper.woken = true;
        LockSupport.unpark(sleeper.thread);
        any = true;
      }
    }
    return any;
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

  private void stopPolling(@Nullable Waiter waiter) {
    if (waiter != null && waiter.wait.isPolled()) {
      polled.remove(waiter);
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
