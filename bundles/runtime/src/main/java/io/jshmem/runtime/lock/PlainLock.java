package io.jshmem.runtime.lock;

import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.LockAlgorithm;
import io.jshmem.spi.LockSite;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Wait;
import java.util.function.BooleanSupplier;

/** The component's lock with no recovery, for a job that any death aborts. */
final class PlainLock implements PeLock, LockSite {
  private final LocalPe pe;
  private final LockLayout layout;
  private final int home;
  private final LockUsers users;
  private final FencingTokens tokens;
  private final LockAlgorithm queue;

  PlainLock(PlainLocks locks, LockLayout layout, LockUsers users, int home) {
    this.pe = locks.pe();
    this.layout = layout;
    this.home = home;
    this.users = users;
    this.tokens = new FencingTokens(locks.tokenRanges(), layout);
    this.queue = locks.component().open(this);
  }

  @Override
  public boolean tryAcquire() {
    return queue.tryAcquire();
  }

  @Override
  public boolean acquire(Deadline deadline) {
    return queue.acquire(deadline);
  }

  @Override
  public void release(boolean wasUsed) {
    queue.release();
  }

  @Override
  public long drawToken() {
    return tokens.draw(pe.window(home));
  }

  @Override
  public boolean lastHolderDied() {
    return false;
  }

  @Override
  public int home() {
    return home;
  }

  @Override
  public Pe pe() {
    return pe;
  }

  @Override
  public long offset() {
    return layout.afterHeader();
  }

  @Override
  public Wait waitFor(BooleanSupplier condition) {
    return users.waitFor(condition, () -> {});
  }
}
