package io.jshmem.spi.support;

import io.jshmem.spi.Deadline;
import io.jshmem.spi.LockSite;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Waits;
import io.jshmem.spi.Window;
import java.util.function.BooleanSupplier;

/**
 * A test-and-set lock on one word of a PE, for short critical sections that rarely run. It is
 * neither fair nor re-entrant. It excludes other PEs only, so one thread of a PE may use it at a
 * time.
 */
public final class SpinLock {
  private final Waits waits;
  private final Window window;
  private final long offset;
  private final Wait open;

  /** Creates a spin lock on a word of a lock's home PE. */
  public SpinLock(LockSite site, long offset) {
    Window home = site.pe().window(site.home());
    this.waits = site.pe().waits();
    this.window = home;
    this.offset = offset;
    this.open = site.waitFor(() -> home.load(offset) == 0);
  }

  /** Takes the lock, runs the steps, completes their puts, and returns their result. */
  public boolean guard(BooleanSupplier steps) {
    while (window.compareSwap(offset, 0, 1) != 0) {
      waits.await(open, Deadline.NEVER);
    }
    try {
      return steps.getAsBoolean();
    } finally {
      window.quiet();
      window.swap(offset, 0);
    }
  }
}
