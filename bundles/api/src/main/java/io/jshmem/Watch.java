package io.jshmem;

import java.time.Duration;
import java.util.OptionalInt;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A comparison on each element of a local range, like OpenSHMEM's {@code wait_until_all}, {@code
 * _any} and {@code _some}. Indexes count from the start of the range. An interrupt ends a wait with
 * a {@link WaitInterruptedException}. Thread-safe.
 *
 * <p>With no element to watch, "all" is true, and the others return at once with nothing. Repeated
 * calls for "any" eventually report every element that satisfies the condition.
 */
@ProviderType
public interface Watch {
  /**
   * Returns a watch that skips the elements whose entry in the mask is true. The mask is not
   * copied, so entries may be set between calls.
   */
  Watch excluding(boolean[] mask);

  /** Returns whether every element satisfies the condition now. */
  boolean testAll();

  /** Returns an element that satisfies the condition now, if there is one. */
  OptionalInt testAny();

  /** Returns the elements that satisfy the condition now, in rising order. */
  int[] testSome();

  /** Blocks until every element has been seen to satisfy the condition. */
  void awaitAll();

  /** Like {@link #awaitAll()}, but returns false if the time runs out. */
  boolean awaitAll(Duration timeout);

  /** Blocks until an element satisfies the condition, and returns it. */
  OptionalInt awaitAny();

  /** Like {@link #awaitAny()}, but returns nothing if the time runs out. */
  OptionalInt awaitAny(Duration timeout);

  /** Blocks until an element satisfies the condition, and returns all that do. */
  int[] awaitSome();

  /** Like {@link #awaitSome()}, but returns nothing if the time runs out. */
  int[] awaitSome(Duration timeout);
}
