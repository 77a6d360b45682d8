package io.jshmem;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A send or a receive that has been started. It advances whether or not anybody waits for it.
 * Thread-safe, and never collective. The methods named {@code await...} block, and {@link #cancel}
 * may.
 *
 * <p>Waiting for a request that failed throws its failure, and for one that was cancelled a {@link
 * java.util.concurrent.CancellationException}. An interrupt ends a wait with a {@link
 * WaitInterruptedException}, and the request goes on.
 *
 * <p>The static methods take the requests of one PE, and pass over nulls. A failure ends them at
 * once; a cancelled request counts as finished. Those for "any" and "some" report each request
 * once: they pass over one that they have reported, or whose status has been taken.
 */
@ProviderType
public interface Request {
  /** Blocks until it is finished. */
  Status await();

  /** Like {@link #await()}, but returns nothing if the time runs out. */
  Optional<Status> await(Duration timeout);

  /** Returns the status if it is finished, and does not block. */
  Optional<Status> test();

  /**
   * Withdraws it, unless its message has been matched or copied away, and returns whether it did.
   * For a send this may block until the receiving PE has answered.
   */
  boolean cancel();

  /**
   * Returns a future that finishes with it, on a virtual thread or on one that waits for the
   * future. Cancelling the future tries to cancel it.
   */
  CompletableFuture<Status> toFuture();

  /** Blocks until all are finished. */
  static void awaitAll(@Nullable Request... requests) {
    all(requests, null);
  }

  /**
   * Like {@link #awaitAll(Request...)}, but returns false if the time runs out. Zero only tests.
   */
  static boolean awaitAll(Duration timeout, @Nullable Request... requests) {
    return all(requests, requireNonNull(timeout));
  }

  /** Blocks until one is finished, and returns its index, or -1 if none is left to report. */
  static int awaitAny(@Nullable Request... requests) {
    return Arrays.stream(some(requests, 1, null)).findFirst().orElse(-1);
  }

  /**
   * Like {@link #awaitAny(Request...)}, but also returns -1 if the time runs out. Zero only tests.
   */
  static int awaitAny(Duration timeout, @Nullable Request... requests) {
    return Arrays.stream(some(requests, 1, requireNonNull(timeout))).findFirst().orElse(-1);
  }

  /**
   * Blocks until one is finished, and returns the indexes of all that are; none if none is left to
   * report.
   */
  static int[] awaitSome(@Nullable Request... requests) {
    return some(requests, requests.length, null);
  }

  /**
   * Like {@link #awaitSome(Request...)}, but also returns none if the time runs out. Zero only
   * tests.
   */
  static int[] awaitSome(Duration timeout, @Nullable Request... requests) {
    return some(requests, requests.length, requireNonNull(timeout));
  }

  private static boolean all(@Nullable Request[] requests, @Nullable Duration timeout) {
    Awaitable first = first(requests);
    return first == null || first.awaitAllOf(requests, timeout);
  }

  private static int[] some(@Nullable Request[] requests, int most, @Nullable Duration timeout) {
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
