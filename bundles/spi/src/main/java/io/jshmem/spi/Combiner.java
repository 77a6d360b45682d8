package io.jshmem.spi;

import java.lang.foreign.MemorySegment;
import org.osgi.annotation.versioning.ProviderType;

/** One reduction on one element type. The runtime implements it, for one thread at a time. */
@ProviderType
public interface Combiner {
  /** Returns the size of an element. */
  int width();

  /** Combines two segments into a third of the same size, which may be either of them. */
  void combine(MemorySegment left, MemorySegment right, MemorySegment into);

  /** Fills a segment with the operation's identity. */
  void fillIdentity(MemorySegment into);
}
