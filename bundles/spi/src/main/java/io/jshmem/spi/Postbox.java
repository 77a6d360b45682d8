package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/** One PE's message engine. Implemented by a component; thread-safe. */
@ConsumerType
public interface Postbox extends Progress, AutoCloseable {
  /** Returns the messages of one team. Some may have arrived for it already. */
  Mailbox mailbox(Group team);

  /** Delivers what was reported as sent, and fails the requests that cannot finish. */
  @Override
  void close();
}
