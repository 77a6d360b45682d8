package io.jshmem.consensus.raft;

/**
 * Which leader a node can reach, and over how many others.
 *
 * @param group the index at which the leader's group began
 * @param hops 0 for the leader itself
 */
record LeaderRoute(long group, int term, int hops) {
  /** Enough for a non-voter, another non-voter, a voter and the leader. It also ends loops. */
  static final int MAX_HOPS = 3;

  static final LeaderRoute NONE = new LeaderRoute(-1, 0, MAX_HOPS);

  boolean exists() {
    return group >= 0;
  }

  LeaderRoute extended() {
    return hops < MAX_HOPS ? new LeaderRoute(group, term, hops + 1) : NONE;
  }

  /** A later leader is better, and then a shorter way. */
  boolean isBetterThan(LeaderRoute other) {
    if (group != other.group) {
      return group > other.group;
    }
    return term != other.term ? term > other.term : hops < other.hops;
  }
}
