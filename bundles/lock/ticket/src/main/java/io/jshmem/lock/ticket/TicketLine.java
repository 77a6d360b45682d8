package io.jshmem.lock.ticket;

import io.jshmem.spi.Deadline;
import io.jshmem.spi.LockAlgorithm;
import io.jshmem.spi.LockSite;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Window;
import io.jshmem.spi.support.SpinLock;

/**
 * The ticket lock: a PE draws a number from one counter on the lock's home, and waits until the
 * other shows it. A waiter that gives up leaves a gap, which whoever reaches it skips.
 */
final class TicketLine implements LockAlgorithm {
  private static final long DRAWN = 0;
  private static final long SERVING = 8;
  private static final long GAP_COUNT = 16;
  private static final long REPAIRING = 24;

  /** A word for each PE: who drew the ticket with that remainder. Only a hint at whom to wake. */
  private static final long WAITERS = 128;

  private final Pe self;
  private final int pes;
  private final long base;
  private final Window home;
  private final SpinLock repairing;
  private final Gaps gaps;
  private final Wait served;
  private volatile long ticket;

  TicketLine(LockSite site) {
    self = site.pe();
    pes = self.job().size();
    base = site.offset();
    home = self.window(site.home());
    repairing = new SpinLock(site, base + REPAIRING);
    gaps = new Gaps(home, base + GAP_COUNT, base + WAITERS + (long) Long.BYTES * pes);
    served = site.waitFor(() -> home.load(base + SERVING) == ticket);
  }

  static long bytes(int pes) {
    return WAITERS + (long) Long.BYTES * pes + Gaps.bytes(pes);
  }

  @Override
  public boolean tryAcquire() {
    long serving = home.load(base + SERVING);
    return home.compareSwap(base + DRAWN, serving, serving + 1) == serving;
  }

  @Override
  public boolean acquire(Deadline deadline) {
    ticket = home.fetchAdd(base + DRAWN, 1);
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
        repairing.guard(this::abandon);
      }
    }
  }

  @Override
  public void release() {
    long serving = home.fetchAdd(base + SERVING, 1) + 1;
    // A leaver counts its gap and then reads SERVING, so one of us sees the other.
    if (gaps.isEmpty() || !repairing.guard(this::skipGap)) {
      wake(serving);
    }
  }

  private boolean abandon() {
    gaps.add(ticket);
    return skipGap();
  }

  private boolean skipGap() {
    long serving = home.load(base + SERVING);
    long end = gaps.removeStartingAt(serving);
    if (end == serving) {
      return false;
    }
    home.fetchAdd(base + SERVING, end - serving);
    wake(end);
    return true;
  }

  private void wake(long serving) {
    if (home.load(base + DRAWN) != serving) {
      self.window((int) home.load(waiter(serving))).wake();
    }
  }

  private long waiter(long number) {
    return base + WAITERS + Long.BYTES * (number % pes);
  }
}
