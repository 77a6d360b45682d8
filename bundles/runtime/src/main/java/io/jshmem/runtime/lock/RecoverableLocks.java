package io.jshmem.runtime.lock;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.lock.LockHome.Placement;
import io.jshmem.runtime.pe.FencingTable;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.LockComponent;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;

/**
 * The locks of a job that continues after a death.
 *
 * @param tokenRanges as for {@link PlainLocks}; it gives no range to an expelled PE
 * @param requireMajority returns at once while this PE has its lease. Otherwise it blocks briefly
 *     for a new one, and throws a {@code NoMajorityException} if none comes
 */
public record RecoverableLocks(
    LocalPe pe,
    Routes routes,
    MembershipView membership,
    LockComponent component,
    LongSupplier tokenRanges,
    FencingTable fencing,
    Runnable requireMajority)
    implements Locks {
  @Override
  public long bytes() {
    int pes = pe.job().size();
    return LockLayout.HEADER_BYTES + LockRecoveryState.bytes(pes) + component.bytes(pes);
  }

  @Override
  public JobLock collective(String label, long offset, int home, Consumer<JobLock> onFree) {
    LockLayout layout = new LockLayout(offset);
    // A PE that has rejoined has lost its part of a collective allocation.
    IntToLongFunction intents =
        other -> membership.of(other).isLiving(0) ? intent(layout, other) : LockUsers.IDLE;
    LockUsers users = new LockUsers(pe, routes, membership, label, intents);
    PeLock lock = new RecoverableLock(this, layout, users, new Placement(home, 0, 0));
    return new JobLock(users, layout, lock, onFree);
  }

  @Override
  public JobLock named(String label, long offset, LockHome home, Consumer<JobLock> onFree) {
    LockLayout layout = new LockLayout(offset);
    LockUsers users = new LockUsers(pe, routes, membership, label, other -> intent(layout, other));
    return new JobLock(users, layout, new MovableLock(this, layout, users, home), onFree);
  }

  private long intent(LockLayout layout, int other) {
    // The recovery state covers failed PEs. A PE is marked as failed before its route is closed.
    try {
      return membership.hasFailed(other) ? LockUsers.IDLE : pe.window(other).load(layout.intent());
    } catch (PeerFailedException _) {
      return LockUsers.IDLE;
    }
  }
}
