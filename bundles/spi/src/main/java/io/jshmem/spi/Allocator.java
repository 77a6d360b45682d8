package io.jshmem.spi;

import java.util.OptionalLong;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * Hands out ranges of offsets, and never touches the memory. The runtime calls it from one thread
 * at a time. The same calls must give the same results on every PE.
 */
@ConsumerType
public interface Allocator {
  /** Every offset and size is a multiple of this, and every size at least this: one cache line. */
  long GRANULE = 64;

  /**
   * Returns the offset of a new range, or nothing if there is no room. The alignment is a power of
   * two.
   */
  OptionalLong allocate(long bytes, long alignment);

  /** Takes back a range that it handed out, or the tail of one. */
  void free(long offset, long bytes);

  /** Hands out exactly this range, if all of it is free. That lets an array grow where it is. */
  boolean claim(long offset, long bytes);
}
