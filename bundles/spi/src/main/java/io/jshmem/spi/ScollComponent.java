package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/** The {@code scoll} framework: the algorithms of collectives. */
@ConsumerType
public interface ScollComponent extends Component {
  /** Returns how many bytes a team of this size needs on each member. */
  long bytes(int members);

  /** Returns this PE's collectives on one team. */
  Collectives open(Group group);
}
