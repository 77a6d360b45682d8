package io.jshmem;

import org.osgi.annotation.versioning.ProviderType;

/** A message's source, tag and size. */
@ProviderType
public interface Status {
  /** Returns the sender's number in the team. */
  int source();

  /** Returns the tag. */
  int tag();

  /** Returns the size in bytes. */
  long bytes();
}
