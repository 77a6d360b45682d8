package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/** The {@code memheap} framework: where in a part of the heap an object goes. */
@ConsumerType
public interface MemheapComponent extends Component {
  /** Returns an allocator for the offsets from 0 up to {@code bytes}, a multiple of the granule. */
  Allocator open(long bytes);
}
