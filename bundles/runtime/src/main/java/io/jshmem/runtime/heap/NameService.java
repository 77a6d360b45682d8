package io.jshmem.runtime.heap;

import io.jshmem.Heap;
import io.jshmem.runtime.lock.LockHome;
import io.jshmem.runtime.type.Element;
import java.util.SortedSet;
import java.util.function.IntConsumer;

/** Where the heap finds its named objects. Thread-safe; the calls may block on other PEs. */
public interface NameService {
  /** Makes this PE's handle of an array, at its first use. */
  interface ArrayFactory {
    /**
     * Creates the handle.
     *
     * @param offset where the array is in every PE's region
     * @param requireIntact throws if the part on a PE has lost its contents
     */
    NamedHandle create(String label, long offset, IntConsumer requireIntact);
  }

  /** Makes this PE's handle of a lock, at its first use. */
  interface LockFactory {
    NamedHandle create(String label, long offset, LockHome home);
  }

  /** Finds or creates an array, and returns this PE's one handle of it. */
  NamedHandle openArray(String name, Element element, long length, ArrayFactory factory);

  /** Finds or creates a lock, and returns this PE's one handle of it. */
  NamedHandle openLock(String name, LockFactory factory);

  /** See {@link Heap#names}. */
  SortedSet<String> list();

  /** See {@link Heap#remove}. */
  boolean remove(String name);

  /** See {@link Heap#resetLost}. */
  void resetLost(String name);

  /** See {@link Heap#force}. */
  void force();
}
