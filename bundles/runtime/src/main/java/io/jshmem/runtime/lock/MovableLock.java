package io.jshmem.runtime.lock;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.lock.LockHome.Placement;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Wait;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A named lock, which survives its home. It uses one {@link RecoverableLock} for each successive
 * home. When a home fails, waiters start again at the next one, and the holder keeps the lock:
 * {@link HomeHandover} makes the next home wait for its release.
 */
final class MovableLock implements PeLock {
  /** How long {@code tryLock()} waits for a new home. */
  private static final Duration MOVE_GRACE = Duration.ofMillis(500);

  private final RecoverableLocks locks;
  private final LockLayout layout;
  private final LockUsers users;
  private final LockHome home;

  /** The lock at the home that this PE last contacted. It does not change during a hold. */
  private RecoverableLock lock;

  MovableLock(RecoverableLocks locks, LockLayout layout, LockUsers users, LockHome home) {
    this.locks = locks;
    this.layout = layout;
    this.users = users;
    this.home = home;
    this.lock = new RecoverableLock(locks, layout, users, home.current());
  }

  @Override
  public boolean tryAcquire() {
    return enter(null, Duration.ZERO);
  }

  @Override
  public boolean tryAcquireAfterMove() {
    return enter(null, MOVE_GRACE);
  }

  @Override
  public boolean acquire(Deadline deadline) {
    return enter(deadline, Duration.ZERO);
  }

  @Override
  public void release(boolean wasUsed) {
    try {
      lock.release(wasUsed);
    } catch (PeerFailedException e) {
      rethrowUnlessHomeFailed(e);
    }
  }

  @Override
  public long drawToken() {
    try {
      return lock.drawToken();
    } catch (PeerFailedException e) {
      rethrowUnlessHomeFailed(e);
    }
    // Until the log has moved the lock, the old home may still turn out to stay in the job. It
    // would then issue tokens below the one that the log gives here.
    long epoch = lock.placement.epoch();
    awaitMove(() -> home.current().epoch() != epoch, Deadline.NEVER);
    return locks.tokenRanges().getAsLong();
  }

  @Override
  public boolean lastHolderDied() {
    return lock.lastHolderDied();
  }

  @Override
  public int home() {
    return home.current().pe();
  }

  /** With a null deadline, only tries the lock, and waits for a new home for at most the grace. */
  private boolean enter(@Nullable Deadline deadline, Duration grace) {
    do {
      Placement placement = home.current();
      if (placement.epoch() != lock.placement.epoch()) {
        lock = new RecoverableLock(locks, layout, users, placement);
      }
      // The log may also name a home that has just joined, to which this PE has no route yet.
      if (isLiving(placement)) {
        try {
          return deadline == null ? lock.tryAcquire() : lock.acquire(deadline);
        } catch (PeerFailedException e) {
          rethrowUnlessHomeFailed(e);
        }
      }
      locks.membership().requireMember();
      locks.requireMajority().run();
    } while (awaitMove(
        () -> isLiving(home.current()), deadline == null ? Deadline.after(grace) : deadline));
    return false;
  }

  private void rethrowUnlessHomeFailed(PeerFailedException failure) {
    locks.membership().requireMember();
    if (isLiving(lock.placement)) {
      throw failure;
    }
  }

  private boolean isLiving(Placement placement) {
    return locks.membership().of(placement.pe()).isLiving(placement.incarnation());
  }

  private boolean awaitMove(BooleanSupplier hasMoved, Deadline deadline) {
    int failed = lock.placement.pe();
    Wait move =
        new Wait() {
          @Override
          public boolean isForLock() {
            return true;
          }

          @Override
          public boolean isOver() {
            return hasMoved.getAsBoolean();
          }

          @Override
          public String describe() {
            return "a new home for " + users.label() + ", as PE " + failed + " has failed";
          }

          @Override
          public void check() {
            locks.requireMajority().run();
          }
        };
    // Check the deadline first, as a wait spins before it reads the clock.
    return move.isOver() || (!deadline.hasExpired() && locks.pe().waits().await(move, deadline));
  }
}
