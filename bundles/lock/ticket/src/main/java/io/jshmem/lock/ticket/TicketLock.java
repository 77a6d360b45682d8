package io.jshmem.lock.ticket;

import io.jshmem.spi.Deadline;
import io.jshmem.spi.LockAlgorithm;
import io.jshmem.spi.LockSite;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Window;
import io.jshmem.spi.support.SpinLock;

/**
 * The ticket lock: a PE draws a ticket from one counter on the lock's home PE, and waits until a
 * second counter reaches it. A waiter that gives up records its ticket in {@link AbandonedTickets},
 * and the PE that would serve that ticket skips it.
 */
final class TicketLock implements LockAlgorithm {
  private static final long NEXT_TICKET = 0;
  private static final long SERVING = 8;
  private static final long ABANDONED_COUNT = 16;
  private static final long ABANDONED_LOCK = 24;

  /**
   * Who drew each ticket, indexed by the ticket modulo the number of PEs. Only a hint at whom to
   * wake.
   */
  private static final long WAITERS = 128;

  private final Pe self;
  private final int pes;
  private final long base;
  private final Window home;
  private final SpinLock abandonedLock;
  private final AbandonedTickets abandoned;
  private final Wait served;
  private volatile long ticket;

  TicketLock(LockSite site) {
    self = site.pe();
    pes = self.job().size();
    base = site.offset();
    home = self.window(site.home());
    abandonedLock = new SpinLock(site, base + ABANDONED_LOCK);
    abandoned =
        new AbandonedTickets(
            home, base + ABANDONED_COUNT, base + WAITERS + (long) Long.BYTES * pes);
    served = site.waitFor(() -> home.load(base + SERVING) == ticket);
  }

  static long bytes(int pes) {
    return WAITERS + (long) Long.BYTES * pes + AbandonedTickets.bytes(pes);
  }

  @Override
  public boolean tryAcquire() {
    long serving = home.load(base + SERVING);
    return home.compareSwap(base + NEXT_TICKET, serving, serving + 1) == serving;
  }

  @Override
  public boolean acquire(Deadline deadline) {
    ticket = home.fetchAdd(base + NEXT_TICKET, 1);
    if (served.isOver()) {
      return true;
    }
    home.store(waiter(ticket), self.job().pe());
    boolean acquired = false;
    try {
      acquired = self.waits().await(served, deadline);
      return acquired;
    } finally {
      if (!acquired) {
        abandonedLock.guard(this::abandon);
      }
    }
  }

  @Override
  public void release() {
    long serving = home.fetchAdd(base + SERVING, 1) + 1;
    // A waiter that gives up records that before it reads SERVING, so it or this PE sees the other.
    if (abandoned.isEmpty() || !abandonedLock.guard(this::skipAbandoned)) {
      wake(serving);
    }
  }

  private boolean abandon() {
    abandoned.add(ticket);
    return skipAbandoned();
  }

  private boolean skipAbandoned() {
    long serving = home.load(base + SERVING);
    long end = abandoned.removeStartingAt(serving);
    if (end == serving) {
      return false;
    }
    home.fetchAdd(base + SERVING, end - serving);
    wake(end);
    return true;
  }

  private void wake(long serving) {
    if (home.load(base + NEXT_TICKET) != serving) {
      self.window((int) home.load(waiter(serving))).wake();
    }
  }

  private long waiter(long number) {
    return base + WAITERS + Long.BYTES * (number % pes);
  }
}
