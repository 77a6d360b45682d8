package io.jshmem.runtime.wait;

/** A lock of the program, as far as the search for a deadlock needs to know it. */
public interface OwnedLock {
  /** Returns the label that its waits give as their dependency. */
  String label();

  /** The answer is sure only for a thread that is waiting. */
  boolean isOwnedBy(Thread thread);
}
