package io.jshmem.control;

import java.time.Duration;

/**
 * How long a {@link ControlNode} waits. It counts in ticks, and at most one passes in each poll. So
 * a pause of this PE is not held against the others.
 *
 * @param failure how long a member may be silent, and so how long a lease lasts
 * @param step how long a step of a round may take
 */
public record Timeouts(Duration failure, Duration step) {
  static final long TICK_NANOS = 50_000_000;

  /** A PE that starts loads and compiles much code, which takes long on a busy host. */
  private static final long START_TICKS = 200;

  /** Returns how long a member may be silent that has so many heartbeats in the log. */
  long silenceTicks(long heartbeats) {
    return failureTicks() + (heartbeats == 0 ? START_TICKS : 0);
  }

  long failureTicks() {
    return Math.max(1, failure.toNanos() / TICK_NANOS);
  }

  /** Many fit into a lease, so that it outlasts a change of leader. */
  long heartbeatTicks() {
    return Math.clamp(failureTicks() / 12, 1, 10);
  }

  /** By then the other links of a PE that is at fault have been reported too. */
  long arbitrationTicks() {
    return Math.clamp(failureTicks() / 3, 10, 60);
  }

  long stepTicks() {
    return step.toNanos() / TICK_NANOS;
  }

  /** Names cannot change while a PE catches up, so a dead one must not be waited for long. */
  long joinerTicks() {
    return 60;
  }
}
