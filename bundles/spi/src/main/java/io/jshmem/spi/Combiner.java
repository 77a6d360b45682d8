package io.jshmem.spi;

import java.lang.foreign.MemorySegment;
import org.osgi.annotation.versioning.ProviderType;

/**
 * One reduction on one element type. Implemented by the runtime; for one thread, as it is not
 * thread-safe. Nothing here blocks or is collective.
 */
@ProviderType
public interface Combiner {
  /** Returns the size of an element. */
  int width();

  /** Combines two runs of elements into a third of the same size, which may be either of them. */
  void combine(MemorySegment left, MemorySegment right, MemorySegment into);

  /** Fills a run with the value that changes nothing. */
  void fillIdentity(MemorySegment into);
}
