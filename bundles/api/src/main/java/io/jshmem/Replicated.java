package io.jshmem;

import java.util.SortedSet;
import java.util.concurrent.BlockingQueue;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The job's counters, maps and queues. Each is found or created by its name, and belongs to no PE:
 * every member has a copy. Thread-safe, and nothing here is collective.
 *
 * <p>Their calls are linearizable and take effect once, also while PEs fail. A call throws a {@link
 * NoMajorityException} if this PE reaches no majority in time, a {@link HeapExhaustedException} if
 * {@code replicated.size} or a disk is full, and an {@link IllegalStateException} if the object was
 * removed. An interrupt ends only a queue's blocking calls.
 */
@ProviderType
public interface Replicated {
  /**
   * Finds or creates a counter.
   *
   * @throws IllegalArgumentException if the name stands for another kind of object
   */
  Counter counter(String name);

  /**
   * Finds or creates a map.
   *
   * @throws IllegalArgumentException if the name stands for another kind of object
   */
  <K, V> ReplicatedMap<K, V> map(String name, Codec<K> keys, Codec<V> values);

  /**
   * Finds or creates a first-in, first-out queue of at most so many elements. An element that a
   * call has taken is gone, even if its PE dies before the call returns.
   *
   * @throws IllegalArgumentException if the name stands for another kind of object, or for a queue
   *     of another capacity
   */
  <T> BlockingQueue<T> queue(String name, Codec<T> elements, int capacity);

  /** Returns the objects' names. They are apart from those of {@link Heap#names}. */
  SortedSet<String> names();

  /** Removes an object with all its contents, and returns whether there was one. */
  boolean remove(String name);
}
