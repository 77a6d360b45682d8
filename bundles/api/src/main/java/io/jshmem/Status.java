package io.jshmem;

import org.osgi.annotation.versioning.ProviderType;

/** What is known of a message. Immutable, so thread-safe; nothing here blocks or is collective. */
@ProviderType
public interface Status {
  /** Returns the sender's number in the team. */
  int source();

  /** Returns the tag. */
  int tag();

  /** Returns the size. */
  long bytes();
}
