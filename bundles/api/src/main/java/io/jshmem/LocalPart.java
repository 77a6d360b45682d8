package io.jshmem;

import java.lang.foreign.MemorySegment;
import org.osgi.annotation.versioning.ProviderType;

/** This PE's own part of a symmetric array, whatever its element type. Thread-safe. */
@ProviderType
public interface LocalPart extends Part {
  /** Returns the part's memory. Any thread may use it, until the array is freed or resized. */
  MemorySegment segment();

  /** Returns the memory of {@code count} elements, starting at {@code index}. */
  MemorySegment segment(long index, long count);
}
