package io.jshmem;

import java.util.SortedSet;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Which PEs have failed or rejoined, in a job with {@code job.on-failure=continue}. PE numbers are
 * those of the world team. Thread-safe.
 */
@ProviderType
public interface Membership {
  /** Returns whether the job is open: members come and go, and each gets a free PE number. */
  boolean isOpen();

  /** Returns the PEs that are not among the {@link #failed}. */
  SortedSet<Integer> members();

  /**
   * Returns the PEs that have failed and not rejoined, as far as this PE knows. In an open job
   * these are all numbers that have no member.
   */
  SortedSet<Integer> failed();

  /** Returns 0 for a PE that has been in the job from its start, and more after each rejoin. */
  int incarnation(int pe);

  /**
   * Returns false while this PE cannot reach a majority of the job's hosts, and after it has been
   * expelled. Calls that would change shared state then throw. In a job on one host, a member
   * always has a majority.
   */
  boolean hasMajority();

  /**
   * Forms a team of the PEs that have neither failed nor left, in the world's order. Collective
   * over those PEs, including any that have rejoined: it blocks until each has called it or has
   * failed, and all get the same members. If a member has failed by the time the call returns, the
   * team's collectives throw, and the others can call this again.
   */
  Team livingTeam();

  /** Tells a listener of each failure and rejoin from now on. */
  void addListener(MembershipListener listener);

  /** Undoes {@link #addListener}. */
  void removeListener(MembershipListener listener);
}
