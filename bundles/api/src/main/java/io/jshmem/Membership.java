package io.jshmem;

import java.util.SortedSet;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Who is in a job that outlives its PEs, as it does with {@code job.on-failure=continue}. PE
 * numbers are the world's. Thread-safe, and neither collective nor blocking unless a method says
 * so.
 */
@ProviderType
public interface Membership {
  /** Returns the PEs that have failed and not returned, as far as this one has learnt. */
  SortedSet<Integer> failed();

  /**
   * Returns 0 for a PE that has been in the job from its start, and a higher number after each
   * return.
   */
  int incarnation(int pe);

  /**
   * Returns false while this PE cannot reach a majority of the job's hosts, and once it is out of
   * the job. What would change shared state then throws. On one host a member always has one.
   */
  boolean hasMajority();

  /**
   * Forms a team of the PEs that have neither failed nor left, in the world's order. Collective
   * over those, the returned ones too, and blocks until each has called it or has failed. All get
   * the same members. One of them may have failed by the time that it returns; the team's
   * collectives then throw, and its members can call this again.
   */
  Team livingTeam();

  /** Tells a listener of each failure and return from now on. */
  void addListener(MembershipListener listener);

  /** Undoes {@link #addListener}. */
  void removeListener(MembershipListener listener);
}
