package io.jshmem.runtime.lock;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.failure.FencingTable;
import io.jshmem.runtime.lock.LockHome.Placement;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.spi.LockComponent;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** The locks of a job that goes on after a death. */
record RecoverableLocks(
    LocalPe pe,
    LockComponent component,
    LongSupplier tokenRanges,
    FencingTable fencing,
    Majority majority)
    implements Locks {
  @Override
  public long bytes() {
    int pes = pe.job().size();
    return LockLayout.HEADER_BYTES + LockRecoveryState.bytes(pes) + component.bytes(pes);
  }

  @Override
  public JobLock collective(String title, long offset, int home, Consumer<JobLock> freeing) {
    LockLayout layout = new LockLayout(offset);
    // A PE that has rejoined has no part of a collective allocation.
    LockUsers users =
        new LockUsers(
            pe,
            title,
            other -> pe.members().of(other).isLiving(0) ? intent(layout, other) : LockUsers.AWAY);
    FencingTokens tokens = new FencingTokens(tokenRanges, layout);
    PeLock lock = new RecoverableLock(this, layout, users, tokens, new Placement(home, 0, 0));
    return new JobLock(pe, title, layout, lock, freeing);
  }

  @Override
  public JobLock named(String title, long offset, LockHome home, Consumer<JobLock> freeing) {
    LockLayout layout = new LockLayout(offset);
    LockUsers users = new LockUsers(pe, title, other -> intent(layout, other));
    FencingTokens tokens = new FencingTokens(tokenRanges, layout);
    PeLock lock =
        new MovableLock(
            pe,
            home,
            majority,
            users,
            tokens,
            placement -> new RecoverableLock(this, layout, users, tokens, placement));
    return new JobLock(pe, title, layout, lock, freeing);
  }

  private long intent(LockLayout layout, int other) {
    // What a failed PE was doing is in the recovery state. Its route is cut only after it is
    // marked.
    try {
      return pe.members().hasFailed(other)
          ? LockUsers.AWAY
          : pe.window(other).load(layout.intent());
    } catch (PeerFailedException _) {
      return LockUsers.AWAY;
    }
  }
}
