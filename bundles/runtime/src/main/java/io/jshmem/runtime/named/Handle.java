package io.jshmem.runtime.named;

/** What the program holds of one named object, on this PE. */
public interface Handle {
  /** Keeps the program from the object until {@link #settle}, or returns false if it is in use. */
  boolean retire();

  /** Makes the object throw for good, or lets it work again. On the thread that has retired it. */
  void settle(boolean removed);
}
