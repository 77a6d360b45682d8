package io.jshmem;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A request that can wait for other requests of its PE too, which is how the static methods of
 * {@link Request} wait. Every request of a {@code p2p} component implements it; programs do not use
 * it.
 */
public interface Awaitable extends Request {
  /** Waits for all, of which this is one. Without a time-out, until interrupted. */
  boolean awaitAllOf(@Nullable Request[] requests, @Nullable Duration timeout);

  /** Waits for one, and reports up to {@code most}. */
  int[] awaitSomeOf(@Nullable Request[] requests, int most, @Nullable Duration timeout);
}
