package io.jshmem.memheap.bestfit;

import io.jshmem.spi.Allocator;
import io.jshmem.spi.support.FreeRanges;
import java.util.OptionalLong;

/**
 * Allocates from the smallest free range that fits, the lowest among equals, and merges free ranges
 * that touch.
 */
final class BestFitAllocator implements Allocator {
  private final FreeRanges free = new FreeRanges();

  BestFitAllocator(long bytes) {
    free.add(0, bytes);
  }

  @Override
  public OptionalLong allocate(long bytes, long alignment) {
    OptionalLong start = free.bestFit(bytes, alignment);
    start.ifPresent(offset -> free.take(offset, bytes));
    return start;
  }

  @Override
  public boolean claim(long offset, long bytes) {
    return free.take(offset, bytes);
  }

  @Override
  public void free(long offset, long bytes) {
    free.add(offset, bytes);
  }
}
