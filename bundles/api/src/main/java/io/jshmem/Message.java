package io.jshmem;

import java.lang.foreign.MemorySegment;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A message that {@link Messages#claim} has taken out of matching, like MPI's matched probe.
 * Receive it once. Thread-safe.
 */
@ProviderType
public interface Message {
  /** Returns its source, tag and size. */
  Status status();

  /** Blocks until the message is in the segment. */
  Status receive(MemorySegment into);

  /** The non-blocking form of {@link #receive}. */
  Request startReceive(MemorySegment into);
}
