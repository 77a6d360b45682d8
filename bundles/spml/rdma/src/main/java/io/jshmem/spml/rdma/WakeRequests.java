package io.jshmem.spml.rdma;

/**
 * The wakes that a route has yet to send, each due once a certain operation has retired. Only the
 * oldest and the newest are kept: the oldest so that a stream of signals cannot delay a wake for
 * ever, and the newest because it covers all those in between.
 */
final class WakeRequests {
  private static final long NONE = -1;

  private long oldest = NONE;
  private long newest;
  private long newestForced = NONE;

  void add(long after, boolean force) {
    if (oldest == NONE) {
      oldest = after;
    }
    newest = after;
    if (force) {
      newestForced = after;
    }
  }

  boolean isPending() {
    return oldest != NONE;
  }

  boolean isDue(long retired) {
    return isPending() && retired >= oldest;
  }

  /** Drops those that are due, and returns whether the one wake that serves them must force. */
  boolean take(long retired) {
    boolean force = newestForced != NONE;
    if (retired >= newestForced) {
      newestForced = NONE;
    }
    oldest = retired >= newest ? NONE : newest;
    return force;
  }
}
