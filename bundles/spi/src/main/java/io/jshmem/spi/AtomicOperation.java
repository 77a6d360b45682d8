package io.jshmem.spi;

/** What an atomic does to a word. Each one returns the old value. */
public enum AtomicOperation {
  /** Leaves the word. */
  FETCH,
  /** Writes the operand. */
  SWAP,
  /** Writes the operand if the word equals the expected value. */
  COMPARE_SWAP,
  /** Adds the operand. */
  ADD,
  /** Bitwise and with the operand. */
  AND,
  /** Bitwise or with the operand. */
  OR,
  /** Bitwise exclusive or with the operand. */
  XOR,
  /** Multiplies by the operand. */
  MULTIPLY,
  /** Keeps the lesser. */
  MIN,
  /** Keeps the greater. */
  MAX,
  /** Keeps the lesser, as unsigned numbers. */
  UNSIGNED_MIN,
  /** Keeps the greater, as unsigned numbers. */
  UNSIGNED_MAX,
  /** Adds as floats or doubles, by the word's width. */
  FLOATING_ADD,
  /** Multiplies as floats or doubles. */
  FLOATING_MULTIPLY,
  /** Keeps the lesser as floats or doubles. */
  FLOATING_MIN,
  /** Keeps the greater as floats or doubles. */
  FLOATING_MAX;

  /** Returns what a word of 4 or 8 bytes becomes. All values are sign-extended. */
  public long apply(long before, int width, long operand, long expected) {
    long after =
        switch (this) {
          case FETCH -> before;
          case SWAP -> operand;
          case COMPARE_SWAP -> before == expected ? operand : before;
          case ADD -> before + operand;
          case AND -> before & operand;
          case OR -> before | operand;
          case XOR -> before ^ operand;
          case MULTIPLY -> before * operand;
          case MIN -> Math.min(before, operand);
          case MAX -> Math.max(before, operand);
          case UNSIGNED_MIN -> Long.compareUnsigned(before, operand) <= 0 ? before : operand;
          case UNSIGNED_MAX -> Long.compareUnsigned(before, operand) >= 0 ? before : operand;
          case FLOATING_ADD, FLOATING_MULTIPLY, FLOATING_MIN, FLOATING_MAX ->
              // A double is wide enough that rounding it gives just what float arithmetic would.
              width == Float.BYTES
                  ? Float.floatToIntBits(
                      (float)
                          apply(
                              Float.intBitsToFloat((int) before),
                              Float.intBitsToFloat((int) operand)))
                  : Double.doubleToLongBits(
                      apply(Double.longBitsToDouble(before), Double.longBitsToDouble(operand)));
        };
    return width == Integer.BYTES ? (int) after : after;
  }

  private double apply(double before, double operand) {
    return switch (this) {
      case FLOATING_ADD -> before + operand;
      case FLOATING_MULTIPLY -> before * operand;
      case FLOATING_MIN -> Math.min(before, operand);
      default -> Math.max(before, operand);
    };
  }
}
