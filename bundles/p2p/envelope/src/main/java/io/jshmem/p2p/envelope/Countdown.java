package io.jshmem.p2p.envelope;

import io.jshmem.spi.Deadline;
import io.jshmem.spi.Wait;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/**
 * One long wait for a number of transfers. Each that finishes lowers the count, and the last wakes
 * the waiter; a failure ends the wait at once. It is never used twice, so a signal that comes late
 * can do no more than unpark a thread, which every wait allows for.
 */
final class Countdown implements Wait {
  private final Thread waiter = Thread.currentThread();
  private final List<Transfer> transfers;
  private final AtomicInteger outstanding;

  private Countdown(List<Transfer> transfers, int count) {
    this.transfers = transfers;
    this.outstanding = new AtomicInteger(count);
  }

  /** Blocks until so many of the transfers are finished, or one has failed. */
  static boolean await(List<Transfer> transfers, int count, Deadline deadline) {
    Countdown countdown = new Countdown(transfers, count);
    transfers.forEach(transfer -> transfer.exclusively(() -> transfer.watch(countdown)));
    try {
      return transfers.getFirst().waits.await(countdown, deadline);
    } finally {
      transfers.stream()
          .filter(transfer -> !transfer.isOver())
          .forEach(transfer -> transfer.exclusively(() -> transfer.unwatch(countdown)));
    }
  }

  void signal(boolean failed) {
    if (outstanding.updateAndGet(count -> failed ? 0 : Math.max(0, count - 1)) == 0) {
      LockSupport.unpark(waiter);
    }
  }

  @Override
  public boolean isOver() {
    return outstanding.get() == 0;
  }

  @Override
  public boolean isPolled() {
    return false;
  }

  @Override
  public String describe() {
    List<Transfer> pending = transfers.stream().filter(transfer -> !transfer.isOver()).toList();
    return pending.stream().limit(3).map(Transfer::describe).collect(Collectors.joining("; "))
        + (pending.size() > 3 ? "; and " + (pending.size() - 3) + " more requests" : "");
  }

  @Override
  public void check() {
    transfers.stream().filter(transfer -> !transfer.isOver()).findFirst().ifPresent(Transfer::poll);
  }
}
