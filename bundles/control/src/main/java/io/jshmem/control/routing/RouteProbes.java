package io.jshmem.control.routing;

import io.jshmem.runtime.route.RouteEpoch;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Endpoint;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;

/** Tries routes before the program is moved to them. */
final class RouteProbes {
  private static final long NAP_NANOS = 200_000;

  private RouteProbes() {}

  /**
   * Returns the epochs that fail, or that give no sign of incarnation in time, unless their PEs are
   * dead.
   */
  static Map<Integer, RouteEpoch> failing(
      Map<Integer, RouteEpoch> epochs, Duration deadline, IntPredicate isDead) {
    Deadline limit = Deadline.after(deadline);
    Map<Integer, RouteEpoch> doubtful = new HashMap<>(epochs);
    while (true) {
      doubtful.keySet().removeIf(isDead::test);
      doubtful.values().removeIf(epoch -> epoch.health() == Endpoint.Health.WELL);
      if (limit.hasExpired() || doubtful.values().stream().allMatch(RouteEpoch::hasFailed)) {
        return doubtful;
      }
      LockSupport.parkNanos(NAP_NANOS);
    }
  }
}
