package io.jshmem;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A send, a receive or a collective that has been started. It makes progress whether or not a
 * thread waits for it. Thread-safe.
 *
 * <p>Waiting for a request that failed throws its failure, and for one that was cancelled a {@link
 * java.util.concurrent.CancellationException}. An interrupt ends a wait with a {@link
 * WaitInterruptedException}, and the request goes on.
 *
 * <p>The static methods take the requests of one PE, and skip nulls. A failure ends them at once; a
 * cancelled request counts as finished. Those for "any" and "some" report each request once: they
 * skip one that they have already reported, or whose status has been taken.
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
   * Cancels the request, unless its message has been matched or has already left the buffer, and
   * returns whether it did. For a send this may block until the receiving PE has answered.
   */
  boolean cancel();

  /**
   * Returns a future that completes with this request. It is completed on a virtual thread, or on a
   * thread that waits for it. Cancelling the future tries to cancel the request.
   */
  CompletableFuture<Status> toFuture();

  /** Blocks until all are finished. */
  static void awaitAll(@Nullable Request... requests) {
    all(requests, null);
  }

  /**
   * Like {@link #awaitAll(Request...)}, but returns false if the time runs out. A zero time-out
   * does not wait.
   */
  static boolean awaitAll(Duration timeout, @Nullable Request... requests) {
    return all(requests, requireNonNull(timeout));
  }

  /** Blocks until one is finished, and returns its index, or -1 if none is left to report. */
  static int awaitAny(@Nullable Request... requests) {
    return Arrays.stream(some(requests, 1, null)).findFirst().orElse(-1);
  }

  /**
   * Like {@link #awaitAny(Request...)}, but also returns -1 if the time runs out. A zero time-out
   * does not wait.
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
   * Like {@link #awaitSome(Request...)}, but also returns none if the time runs out. A zero
   * time-out does not wait.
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
