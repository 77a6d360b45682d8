package io.jshmem.spi;

import java.util.List;
import java.util.stream.IntStream;

/**
 * What must happen for a {@link Wait} to end, if that is up to the programs. A thread of the
 * waiter's own PE is always assumed to be able to end it.
 *
 * @param lock the lock's label, which is the same on every PE
 */
public record Dependency(Kind kind, List<Integer> pes, String lock) {
  /** Who must act. */
  public enum Kind {
    /** Any PE of the job. */
    ANY_PE,
    /** Any of the listed PEs. */
    ANY_OF,
    /** Each of the listed PEs. */
    ALL_OF,
    /** The thread that holds the lock. */
    HOLDER
  }

  /** That of a wait which any PE could end. */
  public static final Dependency ANY_PE = new Dependency(Kind.ANY_PE, List.of(), "");

  /** Returns that of a wait which any of these PEs could end. */
  public static Dependency anyOf(IntStream pes) {
    return new Dependency(Kind.ANY_OF, pes.distinct().boxed().toList(), "");
  }

  /** Returns that of a wait which needs each of these PEs. */
  public static Dependency allOf(IntStream pes) {
    return new Dependency(Kind.ALL_OF, pes.distinct().boxed().toList(), "");
  }

  /** Returns that of a wait for a lock. */
  public static Dependency holderOf(String lock) {
    return new Dependency(Kind.HOLDER, List.of(), lock);
  }
}
