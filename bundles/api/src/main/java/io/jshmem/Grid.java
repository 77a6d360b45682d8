package io.jshmem;

import org.osgi.annotation.versioning.ProviderType;

/** A PE's row and column in a team that {@link Team#split2d} has split. */
@ProviderType
public interface Grid {
  /** Returns the team of the PEs with this one's y, numbered by their x. */
  Team row();

  /** Returns the team of the PEs with this one's x, numbered by their y. */
  Team column();
}
