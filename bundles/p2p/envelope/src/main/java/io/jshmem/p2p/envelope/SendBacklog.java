package io.jshmem.p2p.envelope;

/**
 * Counts the payloads that one PE has copied so that blocking sends could return, and that it has
 * yet to deliver. Needs the lock.
 */
final class SendBacklog {
  private long bytes;
  private boolean draining;

  boolean hasRoom(long more) {
    return more <= MessageLimits.BACKLOG_BYTES - bytes;
  }

  void charge(Send send, long cost) {
    send.backlogCost = cost;
    bytes += cost;
  }

  void refund(Send send) {
    bytes -= send.backlogCost;
    send.backlogCost = 0;
  }

  /**
   * Lets the backlog leave without credit. A receiver could not fetch it once this PE has closed,
   * and it is bounded too.
   */
  void startDraining() {
    draining = true;
  }

  boolean isDraining() {
    return draining;
  }
}
