package io.jshmem;

/** A comparison of an element, on the left, with a value. */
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
