package io.jshmem;

/**
 * How an element is held against a value; the element is on the left. Immutable, so thread-safe;
 * nothing here blocks or is collective.
 */
public enum Compare {
  /** Equal. */
  EQ,
  /** Not equal. */
  NE,
  /** Greater. */
  GT,
  /** Greater or equal. */
  GE,
  /** Less. */
  LT,
  /** Less or equal. */
  LE
}
