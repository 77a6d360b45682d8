package io.jshmem.control.failure;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Counts how long one incarnation of a peer has been silent. It counts ticks and reads no clock, so
 * a pause of this PE is not held against the peer. One thread ticks, and any thread may ask.
 */
final class PeerSilence {
  static final Duration TICK = Duration.ofMillis(100);

  /** An operator may evict a peer that has not been heard for this long. */
  static final int EVICTABLE_TICKS = 15;

  /** How long a call must be blocked on a PE without a majority, before its route is cut. */
  private static final int BLOCKED_TICKS = 5;

  /** Extra time for the first echo, because a JVM that has just started is slow to connect. */
  private static final int FIRST_ECHO_TICKS = 100;

  private final long failureTicks;
  private final long failoverTicks;
  private int lastEcho;
  private long ticksBeforeFirstEcho;
  private int blockedTicks;

  /** Since the last echo, or the last tick in which none could be expected. */
  private volatile long silentTicks;

  /** How many of the silent ticks are put down to this PE's own loss of the majority. */
  private volatile long excusedTicks;

  /** Since the last sign of life, with no excuses. */
  private volatile long unheardTicks;

  PeerSilence(Duration failureTimeout, Duration routeTimeout) {
    this.failureTicks = failureTimeout.dividedBy(TICK);
    this.failoverTicks = routeTimeout.dividedBy(TICK);
  }

  /** Counts a tick in which no heartbeats are exchanged with the peer. */
  void tick(boolean isHeard) {
    unheardTicks = isHeard ? 0 : unheardTicks + 1;
  }

  /** Counts a tick, given the peer's latest {@linkplain Heartbeats#echoOf echo}. */
  void tick(int echo, boolean hasRoute, boolean hasMajority) {
    // With no transport, a call has route.timeout to wait for one.
    boolean expectsEcho = hasRoute && (echo != 0 || ticksBeforeFirstEcho++ >= FIRST_ECHO_TICKS);
    silentTicks = expectsEcho && echo == lastEcho ? silentTicks + 1 : 0;
    tick(echo != lastEcho);
    lastEcho = echo;
    // After a partition the log may be back well before a route: TCP doubles its pause at each
    // retry, so the next retry may come as long after the partition as that has lasted.
    if (silentTicks == 0 || !hasMajority) {
      excusedTicks = silentTicks + Math.min(silentTicks, failoverTicks);
    }
  }

  /**
   * Counts a tick in which calls may be blocked, and returns whether to cut the route. Without a
   * majority nobody can expel the peer, and a call must not hang. But cutting the route gets one of
   * the two PEs expelled later, so an idle route stays.
   */
  boolean tickBlocked(boolean hasMajority, BooleanSupplier hasCalls) {
    boolean blocks = !hasMajority && silentTicks > failureTicks && hasCalls.getAsBoolean();
    blockedTicks = blocks ? blockedTicks + 1 : 0;
    return blockedTicks > BLOCKED_TICKS;
  }

  /**
   * Returns whether to suspect the peer. If a second transport reaches it, the first also gets its
   * own time-out to find the route broken and to fail over.
   */
  boolean isSuspect(BooleanSupplier hasAlternative) {
    long ticks = silentTicks - excusedTicks;
    return ticks > failureTicks
        && (ticks > failureTicks + failoverTicks || !hasAlternative.getAsBoolean());
  }

  boolean isEvictable() {
    return unheardTicks > EVICTABLE_TICKS;
  }
}
