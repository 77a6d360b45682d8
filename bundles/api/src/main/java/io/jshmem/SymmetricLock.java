package io.jshmem;

import java.util.concurrent.locks.Lock;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A lock that a thread owns, and that excludes every other thread of the job. Acquiring blocks as
 * {@link Lock} says; {@code tryLock()} and {@code unlock} may also block for round trips to other
 * PEs. The timed {@code tryLock} returns at most 200 ms after its time-out, even if another PE is
 * paused.
 *
 * <p>The lock is fair: PEs get it in the order in which they asked, and so do the threads of one
 * PE. A PE has one place in the job's queue at a time. The lock is re-entrant unless {@code
 * lock.recursive} is false, in which case re-entry throws an {@link IllegalStateException}. {@code
 * unlock} first completes this PE's puts, and throws an {@link IllegalMonitorStateException} in a
 * thread that is not the owner. {@code newCondition} is not supported.
 *
 * <p>In a job that survives failures, a named lock outlives its {@link #home}: the holder keeps it,
 * and waiters go on waiting, though perhaps in another order. While the lock moves to a new home,
 * {@code tryLock()} waits half a second and then returns false. On a PE that is cut off from the
 * majority of the job, acquiring throws a {@link NoMajorityException}.
 */
@ProviderType
public interface SymmetricLock extends Lock {
  /** Returns whether the calling thread owns the lock. */
  boolean isHeldByCurrentThread();

  /**
   * Returns the PE that grants the lock. When that fails, a named lock moves to another PE, and the
   * calls of a collective lock throw a {@link PeerFailedException}.
   */
  int home();

  /**
   * Returns a number for the present hold that is higher than those of all earlier holds. Pass it
   * to a resource outside the job, which can then refuse a holder that was declared dead. Tokens
   * also rise across a move of the home, a removal of the lock and a restart from the store. The
   * first call in a hold blocks while it asks the lock's home, or while the lock moves.
   *
   * @throws IllegalMonitorStateException in a thread that is not the owner
   */
  long fencingToken();

  /**
   * Returns whether the holder before this one failed while it held the lock, so that what the lock
   * guards may be half changed. A failed home may itself have been the holder, so this is also true
   * for the first holder after the lock has moved, unless a surviving holder kept the lock through
   * the move.
   *
   * @throws IllegalMonitorStateException in a thread that is not the owner
   */
  boolean lastHolderDied();

  /**
   * Frees the lock's memory. Collective.
   *
   * @throws IllegalStateException on every PE, if a thread of any holds the lock or waits for it.
   *     Also if the lock has a name; see {@link Heap#remove}.
   */
  void free();
}
