package io.jshmem;

/**
 * How a signal changes its element. Immutable, so thread-safe; nothing here blocks or is
 * collective.
 */
public enum Signal {
  /** Replaces it, atomically. */
  SET,
  /** Adds to it, atomically. */
  ADD
}
