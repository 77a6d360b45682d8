package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * The {@code p2p} framework: tagged messages. Thread-safe; nothing here blocks or is collective.
 */
@ConsumerType
public interface P2pComponent extends Component {
  /** Returns the message engine of one PE. */
  MessageEngine open(Pe pe);
}
