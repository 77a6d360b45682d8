package io.jshmem.runtime.lock;

import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.LockComponent;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * The locks of a job that any death aborts, where no home ever moves.
 *
 * @param tokenRanges blocks, and returns the first token of a range above all earlier ones
 */
public record PlainLocks(
    LocalPe pe,
    Routes routes,
    MembershipView membership,
    LockComponent component,
    LongSupplier tokenRanges)
    implements Locks {
  @Override
  public long bytes() {
    return LockLayout.HEADER_BYTES + component.bytes(pe.job().size());
  }

  @Override
  public JobLock collective(String title, long offset, int home, Consumer<JobLock> freeing) {
    LockLayout layout = new LockLayout(offset);
    FencingTokens tokens = new FencingTokens(tokenRanges, layout);
    return new JobLock(
        pe,
        routes,
        title,
        layout,
        new PlainLock(pe, routes, membership, component, title, layout, home, tokens),
        freeing);
  }

  @Override
  public JobLock named(String title, long offset, LockHome home, Consumer<JobLock> freeing) {
    return collective(title, offset, home.current().pe(), freeing);
  }
}
