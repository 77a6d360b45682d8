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
  LE,
  /** Greater, as unsigned numbers; not for floats and doubles. */
  UNSIGNED_GT,
  /** Greater or equal, as unsigned numbers; not for floats and doubles. */
  UNSIGNED_GE,
  /** Less, as unsigned numbers; not for floats and doubles. */
  UNSIGNED_LT,
  /** Less or equal, as unsigned numbers; not for floats and doubles. */
  UNSIGNED_LE
}
