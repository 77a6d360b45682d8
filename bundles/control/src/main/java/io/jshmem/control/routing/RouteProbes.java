package io.jshmem.control.routing;

import io.jshmem.runtime.route.RouteEpoch;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.support.JobSizes;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;

/** Tries routes before the program is moved to them. */
final class RouteProbes {
  private static final long PARK_NANOS = 200_000;

  private RouteProbes() {}

  /**
   * Returns whether a route is probed although it has had no traffic. In a large job those are the
   * log N that a barrier takes, so every PE is still tried by several others.
   */
  static boolean isSampled(int from, int to, int size) {
    return JobSizes.isSmall(size) || Integer.bitCount(from ^ to) == 1;
  }

  /** Returns the routes that fail or do not answer in time, except those to dead PEs. */
  static Map<Integer, RouteEpoch> failing(
      Map<Integer, RouteEpoch> epochs, Duration timeout, IntPredicate isDead) {
    Deadline limit = Deadline.after(timeout);
    Map<Integer, RouteEpoch> unconfirmed = new HashMap<>(epochs);
    while (true) {
      unconfirmed.keySet().removeIf(isDead::test);
      unconfirmed.values().removeIf(epoch -> epoch.health() == Endpoint.Health.HEALTHY);
      if (limit.hasExpired() || unconfirmed.values().stream().allMatch(RouteEpoch::hasFailed)) {
        return unconfirmed;
      }
      LockSupport.parkNanos(PARK_NANOS);
    }
  }
}
