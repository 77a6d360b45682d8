package io.jshmem.lock.queue;

import io.jshmem.spi.Deadline;
import io.jshmem.spi.LockAlgorithm;
import io.jshmem.spi.LockSite;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Window;
import io.jshmem.spi.support.SpinLock;

/**
 * Mellor-Crummey and Scott's queue lock, with a node for each PE, extended so that a waiter can
 * unlink itself. models/queue-lock.pml checks it.
 *
 * <p>A word that names a PE holds its number plus one. {@code NEXT} is only ever changed by
 * atomics, because a node's owner and its successor race for it.
 */
final class QueueLock implements LockAlgorithm {
  // On the home PE: the last PE in the queue, and the spin lock that lets one waiter leave at a
  // time.
  private static final long TAIL = 0;
  private static final long LEAVING = 8;

  // On every PE, in another cache line than the tail: its node. DEPARTURES counts the successors
  // that have left while they were the tail.
  private static final long NEXT = 128;
  private static final long GRANTED = 136;
  private static final long PREVIOUS = 144;
  private static final long DEPARTURES = 152;

  static final long BYTES = 256;
  private static final long NOBODY = 0;

  private final Pe self;
  private final long me;
  private final long base;
  private final Window own;
  private final Window home;
  private final SpinLock leaving;
  private final Wait granted;
  private final Wait linked;
  private final Wait linkedOrLeft;
  private volatile long departuresSeen;

  QueueLock(LockSite site) {
    self = site.pe();
    me = self.job().pe() + 1L;
    base = site.offset();
    own = window(me);
    home = self.window(site.home());
    leaving = new SpinLock(site, base + LEAVING);
    granted = site.waitFor(() -> own.load(base + GRANTED) != 0);
    linked = site.waitFor(() -> own.load(base + NEXT) != NOBODY);
    linkedOrLeft =
        site.waitFor(() -> linked.isOver() || own.load(base + DEPARTURES) != departuresSeen);
  }

  @Override
  public boolean tryAcquire() {
    return home.compareSwap(base + TAIL, NOBODY, me) == NOBODY;
  }

  @Override
  public boolean acquire(Deadline deadline) {
    long previous = home.swap(base + TAIL, me);
    return previous == NOBODY || waitBehind(previous, deadline);
  }

  @Override
  public void release() {
    if (own.load(base + NEXT) != NOBODY || home.compareSwap(base + TAIL, me, NOBODY) != me) {
      handOver();
    }
  }

  private boolean waitBehind(long previous, Deadline deadline) {
    // Both are written before the link, because from then on other PEs may write them.
    own.store(base + GRANTED, 0);
    own.store(base + PREVIOUS, previous);
    link(previous, me);
    try {
      return self.waits().await(granted, deadline) || !leave();
    } catch (RuntimeException e) {
      if (!leave()) {
        release();
      }
      throw e;
    }
  }

  private void handOver() {
    while (true) {
      // The swap claims the successor, which from then on cannot leave.
      long next = own.load(base + NEXT) == NOBODY ? NOBODY : own.swap(base + NEXT, NOBODY);
      if (next != NOBODY) {
        Window successor = window(next);
        successor.publish(base + GRANTED, 1);
        successor.wake();
        return;
      }
      // Read before the attempt, so that a waiter who leaves after it is noticed.
      departuresSeen = own.load(base + DEPARTURES);
      if (home.compareSwap(base + TAIL, me, NOBODY) == me) {
        return;
      }
      self.waits().await(linkedOrLeft, Deadline.NEVER);
    }
  }

  /**
   * Unlinks this PE. If the lock was already being handed to it, returns false and holds the lock.
   */
  private boolean leave() {
    if (leaving.guard(this::unlink)) {
      return true;
    }
    self.waits().await(granted, Deadline.NEVER);
    return false;
  }

  private boolean unlink() {
    long previous = own.load(base + PREVIOUS);
    Window predecessor = window(previous);
    if (predecessor.compareSwap(base + NEXT, me, NOBODY) != me) {
      return false;
    }
    if (home.compareSwap(base + TAIL, me, previous) == me) {
      // The predecessor may be waiting, in its release, for a link that will now never come.
      predecessor.fetchAdd(base + DEPARTURES, 1);
      predecessor.wake();
      return true;
    }
    self.waits().await(linked, Deadline.NEVER);
    long next = own.swap(base + NEXT, NOBODY);
    window(next).store(base + PREVIOUS, previous);
    window(next).quiet();
    link(previous, next);
    return true;
  }

  private void link(long previous, long next) {
    Window predecessor = window(previous);
    predecessor.swap(base + NEXT, next);
    predecessor.wake();
  }

  private Window window(long link) {
    return self.window((int) link - 1);
  }
}
