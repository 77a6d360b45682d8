package io.jshmem.p2p.envelope;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A hash table with a first-in, first-out queue for each pair of a key and a source. Adding,
 * finding the first and removing take constant time, and allocate nothing once the table has its
 * size.
 *
 * @param <T> what is queued
 */
final class MatchTable<T> {
  /** A place in one queue. An item that is in several queues has an entry for each. */
  static final class Entry<T> {
    final T item;
    private @Nullable Bucket<T> bucket;
    private @Nullable Entry<T> previous;
    private @Nullable Entry<T> next;

    Entry(T item) {
      this.item = item;
    }

    boolean isQueued() {
      return bucket != null;
    }

    @Nullable Entry<T> next() {
      return next;
    }
  }

  private static final class Bucket<T> {
    long key;
    int source;
    @Nullable Entry<T> head;
    @Nullable Entry<T> tail;
    @Nullable Bucket<T> chain;
  }

  private static final int MAX_SPARES = 4096;

  private @Nullable Bucket<T>[] slots = newSlots(16);
  private @Nullable Bucket<T> spares;
  private int spareCount;

  /**
   * The newest queue, which a burst asks for again and again. It is in use only if it has a head.
   */
  private @Nullable Bucket<T> newest;

  private int buckets;
  private int size;

  int size() {
    return size;
  }

  @Nullable Entry<T> head(long key, int source) {
    Bucket<T> bucket = size == 0 ? null : find(key, source);
    return bucket == null ? null : bucket.head;
  }

  @Nullable T first(long key, int source) {
    Entry<T> head = head(key, source);
    return head == null ? null : head.item;
  }

  void add(Entry<T> entry, long key, int source) {
    Bucket<T> bucket = find(key, source);
    if (bucket == null) {
      bucket = open(key, source);
    }
    entry.bucket = bucket;
    entry.previous = bucket.tail;
    if (bucket.tail == null) {
      bucket.head = entry;
    } else {
      bucket.tail.next = entry;
    }
    bucket.tail = entry;
    size++;
  }

  void remove(Entry<T> entry) {
    Bucket<T> bucket = requireNonNull(entry.bucket);
    if (entry.previous == null) {
      bucket.head = entry.next;
    } else {
      entry.previous.next = entry.next;
    }
    if (entry.next == null) {
      bucket.tail = entry.previous;
    } else {
      entry.next.previous = entry.previous;
    }
    entry.bucket = null;
    entry.previous = null;
    entry.next = null;
    size--;
    if (bucket.head == null) {
      close(bucket);
    }
  }

  /** Returns every item, once for each of its entries. */
  List<T> items() {
    List<T> items = new ArrayList<>(size);
    for (int slot = 0; items.size() < size; slot++) {
      for (Bucket<T> bucket = slots[slot]; bucket != null; bucket = bucket.chain) {
        for (Entry<T> entry = bucket.head; entry != null; entry = entry.next) {
          items.add(entry.item);
        }
      }
    }
    return items;
  }

  private @Nullable Bucket<T> find(long key, int source) {
    Bucket<T> last = newest;
    if (last != null && last.key == key && last.source == source && last.head != null) {
      return last;
    }
    Bucket<T> bucket = slots[slot(key, source)];
    while (bucket != null && (bucket.key != key || bucket.source != source)) {
      bucket = bucket.chain;
    }
    return bucket;
  }

  private Bucket<T> open(long key, int source) {
    if (++buckets > slots.length / 2) {
      grow();
    }
    Bucket<T> bucket = spares;
    if (bucket == null) {
      bucket = new Bucket<>();
    } else {
      spares = bucket.chain;
      spareCount--;
    }
    bucket.key = key;
    bucket.source = source;
    insert(bucket);
    newest = bucket;
    return bucket;
  }

  private void close(Bucket<T> bucket) {
    int slot = slot(bucket.key, bucket.source);
    Bucket<T> before = requireNonNull(slots[slot]);
    if (before.equals(bucket)) {
      slots[slot] = bucket.chain;
    } else {
      while (!bucket.equals(before.chain)) {
        before = requireNonNull(before.chain);
      }
      before.chain = bucket.chain;
    }
    buckets--;
    if (spareCount < MAX_SPARES) {
      bucket.chain = spares;
      spares = bucket;
      spareCount++;
    }
  }

  private void insert(Bucket<T> bucket) {
    int slot = slot(bucket.key, bucket.source);
    bucket.chain = slots[slot];
    slots[slot] = bucket;
  }

  private void grow() {
    @Nullable Bucket<T>[] old = slots;
    slots = newSlots(2 * old.length);
    for (Bucket<T> first : old) {
      for (Bucket<T> bucket = first; bucket != null; ) {
        Bucket<T> rest = bucket.chain;
        insert(bucket);
        bucket = rest;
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
  private static <T> @Nullable Bucket<T>[] newSlots(int count) {
    return (@Nullable Bucket<T>[]) new Bucket<?>[count];
  }
}
