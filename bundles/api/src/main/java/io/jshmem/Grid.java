package io.jshmem;

import org.osgi.annotation.versioning.ProviderType;

/**
 * A PE's row and column of a team that was split in two dimensions. Immutable, so thread-safe;
 * nothing here blocks or is collective.
 */
@ProviderType
public interface Grid {
  /** Returns the team of the PEs with this one's y, numbered by their x. */
  Team row();

  /** Returns the team of the PEs with this one's x, numbered by their y. */
  Team column();
}
