package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * One PE's message engine. Implemented by a component; thread-safe and never collective. {@link
 * #close} blocks, and the rest follows {@link Progress}.
 */
@ConsumerType
public interface Postbox extends Progress, AutoCloseable {
  /** Returns the messages of one team. Some may have arrived for it already. */
  Mailbox mailbox(Group team);

  /**
   * Blocks until what was reported as sent is delivered, and fails the requests that cannot finish.
   */
  @Override
  void close();
}
