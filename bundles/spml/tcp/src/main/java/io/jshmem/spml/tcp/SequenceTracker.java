package io.jshmem.spml.tcp;

import java.util.Arrays;

/**
 * The set of sequence numbers seen, as sorted ranges that merge when a gap closes. A cursor on the
 * range last used makes numbers that come in order cost constant time. Not thread-safe.
 */
final class SequenceTracker {
  private long[] firsts = new long[1];
  private long[] lasts = new long[1];
  private int ranges;
  private int cursor;

  boolean isDuplicate(long number) {
    int range = rangeAtOrBelow(number);
    return range >= 0 && number <= lasts[range];
  }

  /** Adds a number, and returns whether it was new. */
  boolean insert(long number) {
    int below = rangeAtOrBelow(number);
    if (below >= 0 && number <= lasts[below]) {
      return false;
    }
    int above = below + 1;
    boolean joinsBelow = below >= 0 && lasts[below] + 1 == number;
    boolean joinsAbove = above < ranges && firsts[above] - 1 == number;
    if (joinsBelow && joinsAbove) {
      lasts[below] = lasts[above];
      shift(above + 1, above);
    } else if (joinsBelow) {
      lasts[below] = number;
    } else if (joinsAbove) {
      firsts[above] = number;
    } else {
      shift(above, above + 1);
      firsts[above] = number;
      lasts[above] = number;
    }
    cursor = joinsBelow ? below : above;
    return true;
  }

  int ranges() {
    return ranges;
  }

  /** Returns the last range that starts at or below the number, or -1. */
  private int rangeAtOrBelow(long number) {
    if (cursor < ranges
        && firsts[cursor] <= number
        && (cursor + 1 == ranges || number < firsts[cursor + 1])) {
      return cursor;
    }
    int found = Arrays.binarySearch(firsts, 0, ranges, number);
    return found >= 0 ? found : -found - 2;
  }

  /** Moves the ranges from one index on to another, which opens a place or closes one. */
  private void shift(int from, int to) {
    int moved = ranges - from;
    ranges = to + moved;
    if (ranges > firsts.length) {
      firsts = Arrays.copyOf(firsts, 2 * ranges);
      lasts = Arrays.copyOf(lasts, 2 * ranges);
    }
    System.arraycopy(firsts, from, firsts, to, moved);
    System.arraycopy(lasts, from, lasts, to, moved);
  }
}
