package io.jshmem.memheap.bestfit;

import io.jshmem.spi.Allocator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;

/** Takes from the smallest gap that fits, the lowest among equals, and merges gaps that touch. */
final class BestFitAllocator implements Allocator {
  private static final class Gap implements Comparable<Gap> {
    final long offset;
    final long bytes;

    Gap(long offset, long bytes) {
      this.offset = offset;
      this.bytes = bytes;
    }

    long end() {
      return offset + bytes;
    }

    @Override
    public int compareTo(Gap other) {
      return bytes != other.bytes
          ? Long.compare(bytes, other.bytes)
          : Long.compare(offset, other.offset);
    }
  }

  private final NavigableMap<Long, Gap> byOffset = new TreeMap<>();
  private final NavigableSet<Gap> bySize = new TreeSet<>();

  BestFitAllocator(long bytes) {
    add(0, bytes);
  }

  @Override
  public OptionalLong allocate(long bytes, long alignment) {
    for (Gap gap : bySize.tailSet(new Gap(0, bytes))) {
      long start = Math.ceilDiv(gap.offset, alignment) * alignment;
      if (claim(start, bytes)) {
        return OptionalLong.of(start);
      }
    }
    return OptionalLong.empty();
  }

  @Override
  public boolean claim(long offset, long bytes) {
    Map.Entry<Long, Gap> around = byOffset.floorEntry(offset);
    if (around == null || around.getValue().end() < offset + bytes) {
      return false;
    }
    Gap gap = around.getValue();
    remove(gap);
    add(gap.offset, offset);
    add(offset + bytes, gap.end());
    return true;
  }

  @Override
  public void free(long offset, long bytes) {
    long start = offset;
    long end = offset + bytes;
    Map.Entry<Long, Gap> before = byOffset.lowerEntry(offset);
    if (before != null && before.getValue().end() == offset) {
      start = before.getKey();
      remove(before.getValue());
    }
    Gap after = byOffset.get(end);
    if (after != null) {
      end = after.end();
      remove(after);
    }
    add(start, end);
  }

  private void add(long start, long end) {
    if (end > start) {
      Gap gap = new Gap(start, end - start);
      byOffset.put(start, gap);
      bySize.add(gap);
    }
  }

  private void remove(Gap gap) {
    byOffset.remove(gap.offset);
    bySize.remove(gap);
  }
}
