package io.jshmem;

import java.lang.foreign.MemorySegment;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A message that one caller has claimed, and that no other receive can match. Receive it once.
 * Thread-safe and never collective; only {@link #receive} blocks.
 */
@ProviderType
public interface Message {
  /** Returns its source, tag and size. */
  Status status();

  /** Blocks until it is in the segment. */
  Status receive(MemorySegment into);

  /** The non-blocking form of {@link #receive}. */
  Request startReceive(MemorySegment into);
}
