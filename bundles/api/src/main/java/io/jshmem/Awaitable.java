package io.jshmem;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A request that can also wait for other requests of its PE. The static methods of {@link Request}
 * delegate to it. Every request of a {@code p2p} component implements it; programs do not use it.
 */
public interface Awaitable extends Request {
  /** Waits for all the requests, this one among them. A null time-out means none. */
  boolean awaitAllOf(@Nullable Request[] requests, @Nullable Duration timeout);

  /** Waits until one request is finished, and returns the indexes of up to {@code most}. */
  int[] awaitSomeOf(@Nullable Request[] requests, int most, @Nullable Duration timeout);
}
