package io.jshmem;

import org.osgi.annotation.versioning.ProviderType;

/** An array of which every PE holds a part of the same length. Thread-safe. */
@ProviderType
public interface SymmetricArray {
  /** Returns the number of elements in each PE's part. */
  long length();

  /** Returns one PE's part. It costs next to nothing, so there is no need to keep the result. */
  Part at(int pe);

  /** Returns this PE's part. */
  LocalPart local();

  /**
   * Frees the memory, after a barrier. Collective. The array's parts and segments then throw an
   * {@link IllegalStateException}, as do the waits on it and the unfinished sends and receives that
   * use one of its segments.
   *
   * @throws IllegalStateException on every PE, if I/O on any of them still uses one of the array's
   *     segments. The array then stays allocated and usable, but segments must be taken anew. Also
   *     if the array has a name; see {@link Heap#remove}.
   */
  void free();
}
