package io.jshmem.lock.ticket;

import io.jshmem.spi.Window;

/**
 * The tickets of the waiters that have given up, kept as ranges on the lock's home PE. Ranges that
 * touch are merged, so a live ticket lies between any two, and there is at most one range more than
 * there are PEs. Every method but {@link #isEmpty} needs the spin lock that guards them.
 *
 * @param count the offset of the word that counts the ranges
 * @param ranges the offset of the first range
 */
record AbandonedTickets(Window home, long count, long ranges) {
  private static final long START = 0;
  private static final long END = 8;
  private static final long RANGE_BYTES = 16;

  static long bytes(int pes) {
    return RANGE_BYTES * (pes + 1L);
  }

  boolean isEmpty() {
    return home.load(count) == 0;
  }

  void add(long ticket) {
    long start = remove(END, ticket, START);
    long end = removeStartingAt(ticket + 1);
    write(home.load(count), start, end);
    home.fetchAdd(count, 1);
  }

  /**
   * Removes the range that starts at a ticket and returns its end; without one, returns the ticket.
   */
  long removeStartingAt(long ticket) {
    return remove(START, ticket, END);
  }

  private long remove(long side, long ticket, long otherSide) {
    long last = home.load(count) - 1;
    for (long index = 0; index <= last; index++) {
      if (read(index, side) == ticket) {
        long other = read(index, otherSide);
        write(index, read(last, START), read(last, END));
        home.fetchAdd(count, -1);
        return other;
      }
    }
    return ticket;
  }

  private long read(long index, long side) {
    return home.load(ranges + index * RANGE_BYTES + side);
  }

  private void write(long index, long start, long end) {
    home.store(ranges + index * RANGE_BYTES + START, start);
    home.store(ranges + index * RANGE_BYTES + END, end);
    home.quiet();
  }
}
