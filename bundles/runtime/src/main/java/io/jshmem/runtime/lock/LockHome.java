package io.jshmem.runtime.lock;

/**
 * Says which PE grants a lock. The job's log moves a named lock's home, and these rules let the
 * lock survive that:
 *
 * <ul>
 *   <li>A home moves only after its incarnation was expelled, and only to a living member. So an
 *       incarnation is the home of a lock at most once, and its bytes are still zero then.
 *   <li>It moves only after every living member has marked the old home as failed and failed its
 *       route there. Until then {@link #current} names the failed home.
 * </ul>
 *
 * <p>Thread-safe.
 */
@FunctionalInterface
public interface LockHome {
  /**
   * The period in which one incarnation is a lock's home.
   *
   * @param epoch 0 until the lock first moves, and higher after each move
   */
  record Placement(int pe, int incarnation, long epoch) {}

  /** Returns the home as far as this PE has applied the log. Called for every acquisition. */
  Placement current();
}
