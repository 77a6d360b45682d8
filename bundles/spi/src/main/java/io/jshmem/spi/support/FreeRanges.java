package io.jshmem.spi.support;

import io.jshmem.spi.Allocator;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The free ranges of an {@link Allocator}, merged where they touch. Each method takes logarithmic
 * time, except that the first search with an alignment sorts the ranges for it. Not thread-safe.
 */
public final class FreeRanges {
  /** What is left of a range from its first aligned offset on. */
  private record Fit(long bytes, long offset) {
    static Fit of(long start, long end, long alignment) {
      long aligned = Math.ceilDiv(start, alignment) * alignment;
      return new Fit(end - aligned, aligned);
    }
  }

  private static final Comparator<Fit> SMALLEST_FIRST =
      Comparator.comparingLong(Fit::bytes).thenComparingLong(Fit::offset);

  /** The end of each range, by its start. */
  private final NavigableMap<Long, Long> ends = new TreeMap<>();

  /**
   * The ranges by their usable size, for each alignment. With one order for all alignments, a
   * search would visit every small range that padding has left.
   */
  private final Map<Long, NavigableSet<Fit>> byAlignment = new HashMap<>();

  /**
   * Returns the first aligned offset in the smallest range that fits; of equal ranges, the lowest.
   */
  public OptionalLong bestFit(long bytes, long alignment) {
    Fit fit = byAlignment.computeIfAbsent(alignment, this::sort).ceiling(new Fit(bytes, 0));
    return fit == null ? OptionalLong.empty() : OptionalLong.of(fit.offset);
  }

  /** Takes exactly these bytes if all of them are free, and returns whether it did. */
  public boolean take(long offset, long bytes) {
    Map.Entry<Long, Long> around = ends.floorEntry(offset);
    if (around == null || around.getValue() < offset + bytes) {
      return false;
    }
    remove(around.getKey(), around.getValue());
    insert(around.getKey(), offset);
    insert(offset + bytes, around.getValue());
    return true;
  }

  /** Adds bytes of which none is free yet. */
  public void add(long offset, long bytes) {
    long start = offset;
    long end = offset + bytes;
    Map.Entry<Long, Long> before = ends.lowerEntry(offset);
    if (before != null && before.getValue() == offset) {
      start = before.getKey();
      remove(start, offset);
    }
    Long after = ends.get(end);
    if (after != null) {
      remove(end, after);
      end = after;
    }
    insert(start, end);
  }

  private NavigableSet<Fit> sort(long alignment) {
    NavigableSet<Fit> fits = new TreeSet<>(SMALLEST_FIRST);
    ends.forEach((start, end) -> index(fits, Fit.of(start, end, alignment)));
    return fits;
  }

  private void insert(long start, long end) {
    if (end > start) {
      ends.put(start, end);
      byAlignment.forEach((alignment, fits) -> index(fits, Fit.of(start, end, alignment)));
    }
  }

  private void remove(long start, long end) {
    ends.remove(start);
    byAlignment.forEach((alignment, fits) -> fits.remove(Fit.of(start, end, alignment)));
  }

  private static void index(NavigableSet<Fit> fits, Fit fit) {
    if (fit.bytes > 0) {
      fits.add(fit);
    }
  }
}
