package io.jshmem.runtime.heap;

/** This PE's handle of one named object, through which a removal disables it. */
public interface NamedHandle {
  /** Blocks the program's access until {@link #endRemoval}, or returns false if it is in use. */
  boolean tryBeginRemoval();

  /** Makes the object throw for good, or work again. May run on another thread than the start. */
  void endRemoval(boolean removed);
}
