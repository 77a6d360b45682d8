package io.jshmem.runtime.route;

import io.jshmem.PeerFailedException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * Tracks each thread's unconfirmed operations. If a PE fails before it confirms them, that thread's
 * next quiet throws, once. So none of them passes as complete, and other threads are not disturbed.
 * Thread-safe.
 */
public final class UnconfirmedWrites {
  /** How many of its operations one incarnation of a PE had confirmed when it failed. */
  static final class Watermark {
    final int pe;
    private volatile long confirmed = Long.MAX_VALUE;

    Watermark(int pe) {
      this.pe = pe;
    }

    void close(long completed) {
      confirmed = Math.min(confirmed, completed);
    }
  }

  /** The number of each thread's last operation on each route. */
  @SuppressWarnings("ThreadLocalUsage") // A JVM may have many PEs.
  private final ThreadLocal<Map<Watermark, long[]>> lastIssued = new ThreadLocal<>();

  void record(Watermark watermark, long number) {
    Map<Watermark, long[]> own = lastIssued.get();
    if (own == null) {
      own = new HashMap<>();
      lastIssued.set(own);
    }
    own.computeIfAbsent(watermark, _ -> new long[1])[0] = number;
  }

  /** After a quiet: throws if one of these PEs failed before it confirmed this thread's writes. */
  void report(IntPredicate pes) {
    Map<Watermark, long[]> own = lastIssued.get();
    if (own == null) {
      return;
    }
    Optional<Watermark> lost =
        own.entrySet().stream()
            .filter(
                last -> pes.test(last.getKey().pe) && last.getValue()[0] > last.getKey().confirmed)
            .map(Map.Entry::getKey)
            .findFirst();
    own.keySet().removeIf(watermark -> pes.test(watermark.pe));
    // A server's thread outlives the application, and must not hold on to its classes.
    if (own.isEmpty()) {
      lastIssued.remove();
    }
    if (lost.isPresent()) {
      int pe = lost.get().pe;
      throw new PeerFailedException(
          pe,
          "PE %s has failed, and this thread's last operations on it may or may not have taken effect"
              .formatted(pe));
    }
  }
}
