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
 * A PE's waiting threads: one driver, and the sleepers, of which the oldest drives next. A virtual
 * thread may not get a carrier, so it drives only while no platform thread can. Thread-safe.
 */
final class WaiterQueue {
  private final ProgressLock lock = new ProgressLock(false);
  private final SequencedSet<Waiter> platformSleepers = new LinkedHashSet<>();
  private final SequencedSet<Waiter> virtualSleepers = new LinkedHashSet<>();

  /** The sleepers that may not drive, or were demoted. */
  private final SequencedSet<Waiter> passive = new LinkedHashSet<>();

  /**
   * Read without the lock: polling a wait may block on a silent PE, and the thread that gives up on
   * that PE needs the lock.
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

  /** Returns whether the calling thread is the driver, and waits again while it makes progress. */
  boolean isNested() {
    Waiter current = driver;
    return current != null && current.thread.equals(Thread.currentThread());
  }

  /** Adds a new waiter, or puts a demoted one back in the queue. */
  void add(Waiter waiter) {
    try (var _ = lock.acquire()) {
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
    }
  }

  /**
   * Removes a waiter, and appoints a new driver if necessary. The driver may still be polling the
   * removed wait, which is harmless.
   */
  void leave(Waiter waiter) {
    try (var _ = lock.acquire()) {
      if (isDriver(waiter)) {
        appointNext();
      } else {
        removeSleeper(waiter);
      }
    }
  }

  /**
   * Replaces a driver that has not polled for this long. It may have no carrier, or be in a call to
   * a paused PE.
   */
  void demoteIfStalled(long nanos) {
    Waiter current = driver;
    if (current == null || System.nanoTime() - current.polledAt < nanos) {
      return;
    }
    try (var _ = lock.acquire()) {
      if (isDriver(current)) {
        current.demoted = true;
        addSleeper(current);
        appointNext();
        LockSupport.unpark(current.thread);
      }
    }
  }

  /**
   * Wakes the sleepers whose waits are over, and returns whether there was one. A sleeper whose
   * poll may block is woken to poll for itself.
   */
  boolean wakeSatisfied() {
    if (polled.isEmpty()) {
      return false;
    }
    boolean any = false;
    // Iterate over a copy, or a stream of new waiters could keep the driver from its own wait.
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
    try (var _ = lock.acquire()) {
      return Stream.concat(
              Stream.ofNullable(driver),
              Stream.of(platformSleepers, virtualSleepers, passive).flatMap(Collection::stream))
          .toList();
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
    SequencedSet<Waiter> sleepers = platformSleepers.isEmpty() ? virtualSleepers : platformSleepers;
    if (sleepers.isEmpty()) {
      driver = null;
    } else {
      Waiter next = sleepers.getFirst();
      removeSleeper(next);
      appoint(next);
      wakeDriver();
    }
  }

  private void appoint(Waiter waiter) {
    waiter.polledAt = System.nanoTime();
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
