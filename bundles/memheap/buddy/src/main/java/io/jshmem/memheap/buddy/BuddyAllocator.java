package io.jshmem.memheap.buddy;

import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Allocator;
import io.jshmem.spi.support.FreeRanges;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Keeps free memory as aligned blocks whose sizes are powers of two, and merges a block with its
 * buddy. Unlike the textbook form it wastes nothing: what a request leaves of its block stays free,
 * and a request that no one block holds may span adjacent blocks.
 */
final class BuddyAllocator implements Allocator {
  /** The size of each free block, by its offset. */
  private final NavigableMap<Long, Long> blocks = new TreeMap<>();

  /** The offsets of the free blocks, by their size. No set is empty. */
  private final NavigableMap<Long, NavigableSet<Long>> bySize = new TreeMap<>();

  /** The same memory with adjacent blocks joined, for the requests that must span several. */
  private final FreeRanges runs = new FreeRanges();

  BuddyAllocator(long bytes) {
    free(0, bytes);
  }

  @Override
  public OptionalLong allocate(long bytes, long alignment) {
    Map.Entry<Long, NavigableSet<Long>> smallest = bySize.ceilingEntry(Math.max(bytes, alignment));
    OptionalLong start =
        smallest != null
            ? OptionalLong.of(smallest.getValue().first())
            : runs.bestFit(bytes, alignment);
    start.ifPresent(offset -> claim(offset, bytes));
    return start;
  }

  @Override
  public boolean claim(long offset, long bytes) {
    boolean free = runs.take(offset, bytes);
    if (free) {
      take(offset, offset + bytes);
    }
    return free;
  }

  @Override
  public void free(long offset, long bytes) {
    runs.add(offset, bytes);
    addBlocks(offset, bytes);
  }

  private void addBlocks(long offset, long bytes) {
    long end = offset + bytes;
    for (long start = offset; start < end; ) {
      // The largest block that is aligned here and does not pass the end.
      long size = Long.lowestOneBit(start | Long.highestOneBit(end - start));
      merge(start, size);
      start += size;
    }
  }

  /** Removes the blocks that cover a free range, and frees again what sticks out at its ends. */
  private void take(long start, long end) {
    long first = requireNonNull(blocks.floorKey(start));
    long reached = first;
    while (reached < end) {
      reached += remove(reached);
    }
    addBlocks(first, start - first);
    addBlocks(end, reached - end);
  }

  private void merge(long offset, long size) {
    if (blocks.getOrDefault(offset ^ size, 0L) == size) {
      remove(offset ^ size);
      merge(offset & ~size, 2 * size);
    } else {
      blocks.put(offset, size);
      bySize.computeIfAbsent(size, _ -> new TreeSet<>()).add(offset);
    }
  }

  private long remove(long offset) {
    long size = requireNonNull(blocks.remove(offset));
    NavigableSet<Long> sameSize = requireNonNull(bySize.get(size));
    sameSize.remove(offset);
    if (sameSize.isEmpty()) {
      bySize.remove(size);
    }
    return size;
  }
}
