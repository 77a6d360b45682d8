package io.jshmem.memheap.bestfit;

import io.jshmem.spi.Allocator;
import io.jshmem.spi.MemheapComponent;
import org.osgi.service.component.annotations.Component;

/** Offers {@link BestFitAllocator}. */
@Component
public final class BestFitComponent implements MemheapComponent {
  @Override
  public String name() {
    return "bestfit";
  }

  @Override
  public int priority() {
    return 50;
  }

  @Override
  public Allocator open(long bytes) {
    return new BestFitAllocator(bytes);
  }
}
