package io.jshmem;

import java.lang.foreign.MemorySegment;
import org.osgi.annotation.versioning.ProviderType;

/**
 * This PE's own part of a symmetric array, whatever its type. Thread-safe and never collective; a
 * method blocks only if it says so.
 */
@ProviderType
public interface LocalPart extends Part {
  /** Returns the part's memory. Any thread may use it, until the array is freed or resized. */
  MemorySegment segment();
}
