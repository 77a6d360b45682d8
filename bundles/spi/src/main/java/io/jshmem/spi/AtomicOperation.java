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
  XOR
}
