package com.example.ratelimit;

import io.jshmem.Counter;
import io.jshmem.cdi.ReplicatedObject;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.time.Instant;

/**
 * Admits so many requests in a minute, over all servers together. The minute starts with its first
 * request. Its end and its count share one counter, so one compare-and-swap decides and no lock is
 * held.
 */
@Dependent
class RateLimit {
  static final int PER_MINUTE = 100;

  private static final int COUNT_BITS = 24;

  /**
   * What became of a request.
   *
   * @param number its place in the minute, from 1
   */
  record Verdict(long number, long secondsLeft) {
    boolean isAdmitted() {
      return number <= PER_MINUTE;
    }
  }

  private final Counter window;

  @Inject
  RateLimit(@ReplicatedObject("rate-limit") Counter window) {
    this.window = window;
  }

  Verdict ask() {
    while (true) {
      long seen = window.get();
      long now = Instant.now().getEpochSecond();
      long current = now < (seen >>> COUNT_BITS) ? seen : (now + 60) << COUNT_BITS;
      Verdict verdict =
          new Verdict(current % (1 << COUNT_BITS) + 1, (current >>> COUNT_BITS) - now);
      if (!verdict.isAdmitted() || window.compareAndSet(seen, current + 1)) {
        return verdict;
      }
    }
  }
}
