package io.jshmem.internal;

import io.jshmem.Request;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How the static methods of {@link Request} reach the waiting primitive: through one of the
 * requests. Unlike the rest of this package it must stay as it is, for components inherit it from
 * the SPI's {@code Transfer}.
 */
public interface Awaitable {
  /** Waits for all, of which this is one. Without a time-out, until interrupted. */
  boolean awaitAllOf(@Nullable Request[] requests, @Nullable Duration timeout);

  /** Waits for one, and reports up to {@code most}. */
  int[] awaitSomeOf(@Nullable Request[] requests, int most, @Nullable Duration timeout);

  /** See {@link #awaitAllOf}. */
  static boolean all(@Nullable Request[] requests, @Nullable Duration timeout) {
    Awaitable first = first(requests);
    return first == null || first.awaitAllOf(requests, timeout);
  }

  /** See {@link #awaitSomeOf}. */
  static int[] some(@Nullable Request[] requests, int most, @Nullable Duration timeout) {
    Awaitable first = first(requests);
    return first == null ? new int[0] : first.awaitSomeOf(requests, most, timeout);
  }

  private static @Nullable Awaitable first(@Nullable Request[] requests) {
    for (Request request : requests) {
      if (request instanceof Awaitable awaitable) {
        return awaitable;
      } else if (request != null) {
        throw new IllegalArgumentException(request + " is not a request that jshmem made");
      }
    }
    return null;
  }
}
