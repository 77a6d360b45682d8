package io.jshmem.p2p.envelope;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A first-in, first-out queue for each pair of a key and a source. Adding, finding the first and
 * removing take constant time, and allocate nothing once the table has its size.
 *
 * @param <T> what is queued
 */
final class MatchTable<T> {
  /** A place in one queue. An item that stands in several has one for each. */
  static final class Entry<T> {
    final T item;
    private @Nullable Line<T> line;
    private @Nullable Entry<T> previous;
    private @Nullable Entry<T> next;

    Entry(T item) {
      this.item = item;
    }

    boolean isQueued() {
      return line != null;
    }

    @Nullable Entry<T> next() {
      return next;
    }
  }

  private static final class Line<T> {
    long key;
    int source;
    @Nullable Entry<T> head;
    @Nullable Entry<T> tail;
    @Nullable Line<T> chain;
  }

  private static final int MOST_SPARES = 4096;

  private @Nullable Line<T>[] slots = newSlots(16);
  private @Nullable Line<T> spares;
  private int spareCount;

  /**
   * The newest queue, which in a burst is the one that is asked for. It is in use if it has a head.
   */
  private @Nullable Line<T> opened;

  private int lines;
  private int size;

  int size() {
    return size;
  }

  @Nullable Entry<T> head(long key, int source) {
    Line<T> line = size == 0 ? null : find(key, source);
    return line == null ? null : line.head;
  }

  @Nullable T first(long key, int source) {
    Entry<T> head = head(key, source);
    return head == null ? null : head.item;
  }

  void add(Entry<T> entry, long key, int source) {
    Line<T> line = find(key, source);
    if (line == null) {
      line = open(key, source);
    }
    entry.line = line;
    entry.previous = line.tail;
    if (line.tail == null) {
      line.head = entry;
    } else {
      line.tail.next = entry;
    }
    line.tail = entry;
    size++;
  }

  void remove(Entry<T> entry) {
    Line<T> line = requireNonNull(entry.line);
    if (entry.previous == null) {
      line.head = entry.next;
    } else {
      entry.previous.next = entry.next;
    }
    if (entry.next == null) {
      line.tail = entry.previous;
    } else {
      entry.next.previous = entry.previous;
    }
    entry.line = null;
    entry.previous = null;
    entry.next = null;
    size--;
    if (line.head == null) {
      close(line);
    }
  }

  /** Returns every item, once for each of its entries. */
  List<T> items() {
    List<T> items = new ArrayList<>(size);
    for (int slot = 0; items.size() < size; slot++) {
      for (Line<T> line = slots[slot]; line != null; line = line.chain) {
        for (Entry<T> entry = line.head; entry != null; entry = entry.next) {
          items.add(entry.item);
        }
      }
    }
    return items;
  }

  private @Nullable Line<T> find(long key, int source) {
    Line<T> last = opened;
    if (last != null && last.key == key && last.source == source && last.head != null) {
      return last;
    }
    Line<T> line = slots[slot(key, source)];
    while (line != null && (line.key != key || line.source != source)) {
      line = line.chain;
    }
    return line;
  }

  private Line<T> open(long key, int source) {
    if (++lines > slots.length / 2) {
      grow();
    }
    Line<T> line = spares;
    if (line == null) {
      line = new Line<>();
    } else {
      spares = line.chain;
      spareCount--;
    }
    line.key = key;
    line.source = source;
    insert(line);
    opened = line;
    return line;
  }

  private void close(Line<T> line) {
    int slot = slot(line.key, line.source);
    Line<T> before = requireNonNull(slots[slot]);
    if (before.equals(line)) {
      slots[slot] = line.chain;
    } else {
      while (!line.equals(before.chain)) {
        before = requireNonNull(before.chain);
      }
      before.chain = line.chain;
    }
    lines--;
    if (spareCount < MOST_SPARES) {
      line.chain = spares;
      spares = line;
      spareCount++;
    }
  }

  private void insert(Line<T> line) {
    int slot = slot(line.key, line.source);
    line.chain = slots[slot];
    slots[slot] = line;
  }

  private void grow() {
    @Nullable Line<T>[] old = slots;
    slots = newSlots(2 * old.length);
    for (Line<T> first : old) {
      for (Line<T> line = first; line != null; ) {
        Line<T> rest = line.chain;
        insert(line);
        line = rest;
      }
    }
  }

  /**
   * Fibonacci hashing, whose high bits depend on every bit of the tag, the context and the source.
   */
  private int slot(long key, int source) {
    long mixed = (key + source * 0xC2B2AE3D27D4EB4FL) * 0x9E3779B97F4A7C15L;
    return (int) (mixed >>> (Long.numberOfLeadingZeros(slots.length) + 1));
  }

  @SuppressWarnings("unchecked")
  private static <T> @Nullable Line<T>[] newSlots(int count) {
    return (@Nullable Line<T>[]) new Line<?>[count];
  }
}
