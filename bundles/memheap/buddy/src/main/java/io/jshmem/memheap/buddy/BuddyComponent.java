package io.jshmem.memheap.buddy;

import io.jshmem.spi.Allocator;
import io.jshmem.spi.MemheapComponent;
import org.osgi.service.component.annotations.Component;

/** Offers {@link BuddyAllocator}. */
@Component
public final class BuddyComponent implements MemheapComponent {
  @Override
  public String name() {
    return "buddy";
  }

  @Override
  public int priority() {
    return 30;
  }

  @Override
  public Allocator open(long bytes) {
    return new BuddyAllocator(bytes);
  }
}
