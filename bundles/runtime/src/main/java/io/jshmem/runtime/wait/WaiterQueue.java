package io.jshmem.runtime.wait;

import io.jshmem.spi.Wait;
import io.jshmem.spi.support.ProgressLock;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.SequencedSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A PE's waiting threads: one that drives, and the sleepers, of which the eldest is next. A virtual
 * thread, which may not get a carrier, drives only while no platform thread can. Thread-safe.
 */
final class WaiterQueue {
  private final ProgressLock lock = new ProgressLock(false);
  private final SequencedSet<Waiter> platformSleepers = new LinkedHashSet<>();
  private final SequencedSet<Waiter> virtualSleepers = new LinkedHashSet<>();

  /** The sleepers that may not drive, or were demoted of that. */
  private final SequencedSet<Waiter> passive = new LinkedHashSet<>();

  /**
   * Read without the lock: a wait may block on a silent PE, until a thread that needs the lock
   * gives that PE up.
   */
  private final Queue<Waiter> polled = new ConcurrentLinkedQueue<>();

  private volatile @Nullable Waiter driver;
  private volatile boolean hasPassive;

  boolean hasDriver() {
    return driver != null;
  }

  boolean hasPlatformDriver() {
    Waiter current = driver;
    return current != null && !current.thread.isVirtual();
  }

  boolean hasWaiters() {
    return hasDriver() || hasPassive;
  }

  boolean isDriver(Waiter waiter) {
    return waiter.equals(driver);
  }

  /** Returns whether the calling thread is the driver, waiting again from within its duty. */
  boolean isNested() {
    Waiter current = driver;
    return current != null && current.thread.equals(Thread.currentThread());
  }

  /** Adds a new waiter, or puts a demoted one back in line. */
  void add(Waiter waiter) {
    lock.lock();
    try {
      if (waiter.demoted) {
        removeSleeper(waiter);
        waiter.demoted = false;
      }
      Waiter last = driver;
      if (!waiter.mayDrive) {
        addSleeper(waiter);
      } else if (last == null) {
        appoint(waiter);
      } else if (last.thread.isVirtual() && !waiter.thread.isVirtual()) {
        appoint(waiter);
        addSleeper(last);
      } else {
        addSleeper(waiter);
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
        appointNext();
      } else {
        removeSleeper(waiter);
      }
    } finally {
      lock.unlock();
    }
  }

  /**
   * Takes the duty from a driver that has not got on for so long. It may be without a carrier, or
   * in a call to a PE that is paused.
   */
  void demoteIfStalled(long nanos) {
    Waiter current = driver;
    if (current == null || System.nanoTime() - current.droveAt < nanos) {
      return;
    }
    lock.lock();
    try {
      if (isDriver(current)) {
        current.demoted = true;
        addSleeper(current);
        appointNext();
        LockSupport.unpark(current.thread);
      }
    } finally {
      lock.unlock();
    }
  }

  /**
   * Wakes the sleepers whose waits are over, and returns whether there was one. Those whose waits
   * may block are woken to look for themselves.
   */
  boolean wakeSatisfied() {
    if (polled.isEmpty()) {
      return false;
    }
    boolean any = false;
    // A copy, or a stream of newcomers could keep the driver from its own wait.
    for (Waiter sleeper : polled.toArray(Waiter[]::new)) {
      boolean mayBlock = sleeper.wait.mayBlock();
      if (!sleeper.woken && (mayBlock || isOverOrBroken(sleeper.wait))) {
        sleeper.woken = true;
        LockSupport.unpark(sleeper.thread);
        any |= !mayBlock;
      }
    }
    return any;
  }

  List<Waiter> waiters() {
    lock.lock();
    try {
      return Stream.concat(
              Stream.ofNullable(driver),
              Stream.of(platformSleepers, virtualSleepers, passive).flatMap(Collection::stream))
          .toList();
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
    waiters().forEach(waiter -> LockSupport.unpark(waiter.thread));
  }

  private void appointNext() {
    SequencedSet<Waiter> line = platformSleepers.isEmpty() ? virtualSleepers : platformSleepers;
    if (line.isEmpty()) {
      driver = null;
    } else {
      Waiter next = line.getFirst();
      removeSleeper(next);
      appoint(next);
      wakeDriver();
    }
  }

  private void appoint(Waiter waiter) {
    waiter.droveAt = System.nanoTime();
    driver = waiter;
  }

  private void addSleeper(Waiter waiter) {
    queueOf(waiter).add(waiter);
    hasPassive = !passive.isEmpty();
    if (waiter.wait.isPolled()) {
      polled.add(waiter);
    }
  }

  private void removeSleeper(Waiter waiter) {
    queueOf(waiter).remove(waiter);
    hasPassive = !passive.isEmpty();
    if (waiter.wait.isPolled()) {
      polled.remove(waiter);
    }
  }

  private SequencedSet<Waiter> queueOf(Waiter waiter) {
    if (!waiter.mayDrive || waiter.demoted) {
      return passive;
    }
    return waiter.thread.isVirtual() ? virtualSleepers : platformSleepers;
  }

  private static boolean isOverOrBroken(Wait wait) {
    try {
      return wait.isOver();
    } catch (RuntimeException e) {
      return true; // Its owner asks again, and gets the exception.
    }
  }
}
