package io.jshmem.runtime.transport;

import io.jshmem.runtime.route.Leg;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Endpoint;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;

/** Tries routes before the program is moved to them. */
final class Probes {
  private static final long NAP_NANOS = 200_000;

  private Probes() {}

  /**
   * Returns the legs that fail, or that give no sign of life in time, unless their PEs are dead.
   */
  static Map<Integer, Leg> failing(Map<Integer, Leg> legs, Duration deadline, IntPredicate isDead) {
    Deadline limit = Deadline.after(deadline);
    Map<Integer, Leg> doubtful = new HashMap<>(legs);
    while (true) {
      doubtful.keySet().removeIf(isDead::test);
      doubtful.values().removeIf(leg -> leg.health() == Endpoint.Health.WELL);
      if (limit.hasExpired() || doubtful.values().stream().allMatch(Leg::hasFailed)) {
        return doubtful;
      }
      LockSupport.parkNanos(NAP_NANOS);
    }
  }
}
