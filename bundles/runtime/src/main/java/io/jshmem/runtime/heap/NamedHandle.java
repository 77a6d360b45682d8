package io.jshmem.runtime.heap;

/** What the program holds of one named object, on this PE. */
public interface NamedHandle {
  /** Keeps the program from the object until {@link #settle}, or returns false if it is in use. */
  boolean retire();

  /** Makes the object throw for good, or lets it work again. Not always on the same thread. */
  void settle(boolean removed);
}
