package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/** One PE's tagged messages. A component implements it, for any number of threads. */
@ConsumerType
public interface MessageEngine extends Progress, AutoCloseable {
  /** Returns the messages of one team. Some may have arrived for it already. */
  Mailbox mailbox(Group team);

  /**
   * Called when an array's segments have been closed. Fails the transfers that use them, and makes
   * sure that no peer reads that memory as a message once it is reused.
   */
  default void onSegmentsClosed() {}

  /** Blocks until everything that finished calls have queued has been passed to its route. */
  default void flush() {}

  /** Blocks until all completed sends are delivered, and fails the requests that cannot finish. */
  @Override
  void close();
}
