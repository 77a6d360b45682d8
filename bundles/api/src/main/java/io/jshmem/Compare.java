package io.jshmem;

/** How an element is held against a value; the element is on the left. */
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
