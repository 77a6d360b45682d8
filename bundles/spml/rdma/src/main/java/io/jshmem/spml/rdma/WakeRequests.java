package io.jshmem.spml.rdma;

/**
 * The wakes that a route owes its peer, each due once an operation has retired. However many are
 * asked for, only the oldest and the newest are kept: the oldest so that a stream of signals cannot
 * put it off for ever, and the newest because it stands for all in between.
 */
final class WakeRequests {
  private static final long NONE = -1;

  private long oldest = NONE;
  private long newest;
  private long newestInsistent = NONE;

  void add(long after, boolean insist) {
    if (oldest == NONE) {
      oldest = after;
    }
    newest = after;
    if (insist) {
      newestInsistent = after;
    }
  }

  boolean isPending() {
    return oldest != NONE;
  }

  boolean isDue(long retired) {
    return isPending() && retired >= oldest;
  }

  /** Drops those that are due, and returns whether the one wake that serves them must insist. */
  boolean take(long retired) {
    boolean insist = newestInsistent != NONE;
    if (retired >= newestInsistent) {
      newestInsistent = NONE;
    }
    oldest = retired >= newest ? NONE : newest;
    return insist;
  }
}
