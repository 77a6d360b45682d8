package io.jshmem;

/**
 * How the PEs' values are combined. Integers wrap around, as in Java. Where combining gives a NaN,
 * it has the bits of {@link Double#NaN} or {@link Float#NaN}.
 */
public enum Reduction {
  /** The sum. */
  SUM,
  /** The product. */
  PROD,
  /** The minimum, as by {@link Math#min}. */
  MIN,
  /** The maximum, as by {@link Math#max}. */
  MAX,
  /** Bitwise and; not for floats and doubles. */
  AND,
  /** Bitwise or; not for floats and doubles. */
  OR,
  /** Bitwise exclusive or; not for floats and doubles. */
  XOR,
  /** The minimum of the bits as unsigned numbers; not for floats and doubles. */
  UNSIGNED_MIN,
  /** The maximum of the bits as unsigned numbers; not for floats and doubles. */
  UNSIGNED_MAX
}
