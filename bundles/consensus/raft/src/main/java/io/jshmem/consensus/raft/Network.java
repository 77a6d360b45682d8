package io.jshmem.consensus.raft;

import org.jspecify.annotations.Nullable;

/**
 * How the nodes of a {@link RaftLog} reach each other. A message may be lost, delayed, reordered or
 * duplicated, but is never changed or forged. One thread calls it, and nothing here blocks. The
 * implementation asks for a poll when a message arrives.
 */
public interface Network extends AutoCloseable {
  /** A message, and the address of the node that sent it. */
  @SuppressWarnings("ArrayRecordComponent")
  record Packet(String sender, byte[] bytes) {}

  /** Returns this node's address. No other node ever has the same. */
  String address();

  /** Sends a message, or drops it. Neither side changes the array afterwards. */
  void send(String address, byte[] message);

  /**
   * Sends a message that nobody waits for. It may be held back for a few milliseconds, until
   * another goes to that address or {@link #release} is called.
   */
  default void sendLater(String address, byte[] message) {
    send(address, message);
  }

  /** Lets the messages that are held back go with the next flush. */
  default void release() {}

  /** Called after the last of several messages, which may wait for this. */
  default void flush() {}

  /** Returns the next message that has arrived, if any. */
  @Nullable Packet receive();

  /** Returns true only if the node at an address is closed for certain. */
  boolean hasEnded(String address);

  /**
   * Returns whether the latest connection to an address was refused, or reached another program. A
   * closed node on a running host causes that, but so can a firewall.
   */
  boolean refuses(String address);

  /** Called when recent messages to an address do not seem to arrive. */
  default void reconnect(String address) {}

  @Override
  void close();
}
