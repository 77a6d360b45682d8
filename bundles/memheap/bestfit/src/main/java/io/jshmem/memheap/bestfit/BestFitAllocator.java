package io.jshmem.memheap.bestfit;

import io.jshmem.spi.Allocator;
import io.jshmem.spi.support.FreeRanges;
import java.util.OptionalLong;

/** Takes from the smallest gap that fits, the lowest among equals, and merges gaps that touch. */
final class BestFitAllocator implements Allocator {
  private final FreeRanges gaps = new FreeRanges();

  BestFitAllocator(long bytes) {
    gaps.add(0, bytes);
  }

  @Override
  public OptionalLong allocate(long bytes, long alignment) {
    OptionalLong start = gaps.bestFit(bytes, alignment);
    start.ifPresent(offset -> gaps.take(offset, bytes));
    return start;
  }

  @Override
  public boolean claim(long offset, long bytes) {
    return gaps.take(offset, bytes);
  }

  @Override
  public void free(long offset, long bytes) {
    gaps.add(offset, bytes);
  }
}
