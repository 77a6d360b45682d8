package io.jshmem.consensus.raft;

import org.jspecify.annotations.Nullable;

/**
 * How the ends of a {@link RaftLog} reach each other. A message may be lost, delayed, overtaken or
 * repeated, but is never changed or forged. One thread calls it, and nothing here blocks. It asks
 * for a poll by itself when a message arrives.
 */
public interface Network extends AutoCloseable {
  /** A message, and the address of the end that sent it. */
  @SuppressWarnings("ArrayRecordComponent")
  record Packet(String sender, byte[] bytes) {}

  /** Returns this end's address. No other end ever has the same. */
  String address();

  /** Sends a message, or drops it. Neither side changes the array afterwards. */
  void send(String address, byte[] message);

  /** Returns the next message that has arrived, if any. */
  @Nullable Packet receive();

  /** Returns true only if the end at an address is closed for certain. */
  boolean hasEnded(String address);

  /**
   * Returns whether the latest attempt to send to an address was refused, or met a stranger. That
   * is so for an end that is closed on a host that is up, but a firewall can cause it too.
   */
  boolean refuses(String address);

  /** Learns that what was sent to an address lately does not seem to arrive. */
  default void reconnect(String address) {}

  @Override
  void close();
}
