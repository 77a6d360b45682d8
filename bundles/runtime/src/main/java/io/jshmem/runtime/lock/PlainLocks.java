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
  public JobLock collective(String label, long offset, int home, Consumer<JobLock> onFree) {
    LockLayout layout = new LockLayout(offset);
    LockUsers users =
        new LockUsers(
            pe, routes, membership, label, other -> pe.window(other).load(layout.intent()));
    return new JobLock(users, layout, new PlainLock(this, layout, users, home), onFree);
  }

  @Override
  public JobLock named(String label, long offset, LockHome home, Consumer<JobLock> onFree) {
    return collective(label, offset, home.current().pe(), onFree);
  }
}
