package io.jshmem.simulator;

import java.util.Locale;

/** What every simulation checks. */
enum Property {
  /** All apply the same entries, and have the same snapshot at the same index. */
  ONE_LOG,
  /** A command takes effect once, and a member's commands do so in order. */
  EXACTLY_ONCE,
  /** What was acknowledged stays, in the running job and in the next one from the stores. */
  DURABILITY,
  /** Each call on a replicated object takes effect at one moment between its start and its end. */
  LINEARIZABILITY,
  /** No two PEs hold a lock, each with a valid lease. */
  ONE_HOLDER,
  /** Fencing tokens never repeat or fall. */
  RISING_TOKENS,
  /** A swap commits on all that survive or on none, and its reply says which. */
  ATOMIC_SWAP,
  /** An agreement ends alike for all that survive. */
  SAME_DECISION,
  /** The healthy are never expelled, and of two that lose only each other at most one. */
  FAIR_EXPULSION,
  /** All works again within a bounded time once the faults stop. */
  RECOVERY;

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is in no library that we use.
  void check(boolean holds, String format, Object... arguments) {
    if (!holds) {
      throw new Violation(this, String.format(Locale.ROOT, format, arguments));
    }
  }
}
