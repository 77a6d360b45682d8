package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/** The {@code p2p} framework: tagged messages. */
@ConsumerType
public interface P2pComponent extends Component {
  /** Returns the message engine of one PE. */
  MessageEngine open(Pe pe);
}
