package io.jshmem;

/** How a signal changes its element. */
public enum Signal {
  /** Replaces it, atomically. */
  SET,
  /** Adds to it, atomically. */
  ADD
}
