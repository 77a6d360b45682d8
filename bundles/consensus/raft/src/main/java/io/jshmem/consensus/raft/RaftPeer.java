package io.jshmem.consensus.raft;

import io.jshmem.consensus.raft.NodeMessage.Fetch;
import io.jshmem.consensus.raft.NodeMessage.Status;
import org.jspecify.annotations.Nullable;

/** What this node knows of another. Times are milliseconds since this node opened. */
final class RaftPeer {
  /** A time long before this node opened. */
  static final long NEVER = Long.MIN_VALUE / 2;

  /** A link counts as cut after two statuses in a row are missing. */
  static final int SILENCE_MILLIS = 1000;

  final String address;
  long heardAt = NEVER;

  /** Its latest status. */
  @Nullable Status status;

  long subscribedAt = NEVER;

  /** Whether it is to get this node's status in this poll. */
  boolean isOwedStatus;

  /** Its fetch, which this node answers when it has the next entry. */
  @Nullable Fetch pendingFetch;

  /** This node's latest request to it. */
  @Nullable Fetch sentFetch;

  long sentFetchAt = NEVER;

  RaftPeer(String address) {
    this.address = address;
  }

  boolean isHeard(long now) {
    return now - heardAt < SILENCE_MILLIS;
  }

  /** Returns its status if messages get through in both directions. */
  @Nullable Status statusIfLinked(long now) {
    return status != null && status.hearsYou() && isHeard(now) ? status : null;
  }
}
