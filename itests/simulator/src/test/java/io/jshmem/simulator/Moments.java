package io.jshmem.simulator;

/** Learns of the moments in the programs at which a fault is most telling. */
interface Moments {
  /** A program has been told something that the next run must keep. */
  default void onAcknowledgement() {}

  /** A program has taken a lock, and keeps it for longer than a lease lasts. */
  default void onLongHold(Pe holder) {}
}
