package io.jshmem.runtime.heap;

/** This PE's handle of one named object, through which a removal disables it. */
public interface NamedHandle {
  /** Blocks the program's access until {@link #settle}, or returns false if it is in use. */
  boolean retire();

  /** Makes the object throw for good, or work again. May run on another thread than retire. */
  void settle(boolean removed);
}
