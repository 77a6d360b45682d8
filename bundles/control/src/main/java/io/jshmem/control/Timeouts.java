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

  /**
   * Extra time for a PE that starts: it loads and compiles much code, which is slow on a busy host.
   */
  private static final long START_TICKS = 200;

  /** Returns how long a member may be silent, given how many of its heartbeats are in the log. */
  long silenceTicks(long heartbeats) {
    return failureTicks() + (heartbeats == 0 ? START_TICKS : 0);
  }

  long failureTicks() {
    return Math.max(1, failure.toNanos() / TICK_NANOS);
  }

  /**
   * The interval between heartbeats. Many fit into one lease, so that it outlasts a change of
   * leader.
   */
  long heartbeatTicks() {
    return Math.clamp(failureTicks() / 12, 1, 10);
  }

  /**
   * How long a link is broken before arbitration. By then the other broken links of a faulty PE
   * have been reported too.
   */
  long arbitrationTicks() {
    return Math.clamp(failureTicks() / 3, 10, 60);
  }

  long stepTicks() {
    return step.toNanos() / TICK_NANOS;
  }

  /**
   * How long a PE that rejoins may be silent. It is short, because no name can change while that PE
   * catches up.
   */
  long joinerTicks() {
    return 60;
  }
}
