package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * One PE's message engine. Implemented by a component; thread-safe and never collective. {@link
 * #close} blocks, and the rest follows {@link Progress}.
 */
@ConsumerType
public interface MessageEngine extends Progress, AutoCloseable {
  /** Returns the messages of one team. Some may have arrived for it already. */
  Mailbox mailbox(Group team);

  /**
   * Learns that the segments of an array have been closed. Fails the transfers that use them, and
   * makes sure that no peer takes what is written to that memory later for a message.
   */
  default void onSegmentsClosed() {}

  /** Blocks until the records of the calls that have returned are with their routes. */
  default void flush() {}

  /**
   * Blocks until what was reported as sent is delivered, and fails the requests that cannot finish.
   */
  @Override
  void close();
}
