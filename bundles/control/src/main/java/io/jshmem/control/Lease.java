package io.jshmem.control;

import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * The right of this PE to change shared state. When it applies one of its own heartbeats, it knows
 * that it was still a member after sending that. The others take nothing from it, such as a lock,
 * until the lease has expired by their own clocks. So a PE that wakes from a pause cannot act on
 * stale knowledge.
 */
public final class Lease {
  private final LongSupplier clock;
  private final Timeouts timeouts;
  private final boolean isNeeded;
  private volatile boolean isUnlimited;
  private volatile boolean isSuspended;
  private volatile long end;
  private volatile boolean isLost;
  private long heartbeats;
  private long ticksSinceRenewal;
  private long ticksSinceSending = Integer.MAX_VALUE;

  Lease(LongSupplier clock, Timeouts timeouts, boolean isNeeded) {
    this.clock = clock;
    this.timeouts = timeouts;
    this.isNeeded = isNeeded;
    this.isUnlimited = !isNeeded;
    this.end = clock.getAsLong();
  }

  /** Thread-safe, and on one host it does not read the clock. */
  public boolean isValid() {
    return !isSuspended && (isUnlimited || end - clock.getAsLong() > 0);
  }

  /**
   * Returns whether renewal has failed for the whole failure time-out. Until then, a caller should
   * wait for an invalid lease to be renewed. Thread-safe.
   */
  public boolean isLost() {
    return isLost;
  }

  /** Extends the lease by this PE's latest heartbeat in the state. */
  void renew(JobState state, int pe) {
    MemberTable members = state.memberTable();
    if (members.heartbeats(pe) != heartbeats) {
      heartbeats = members.heartbeats(pe);
      end = members.lastHeartbeat(pe).sentAt() + members.lastHeartbeat(pe).leaseNanos();
      ticksSinceRenewal = 0;
    }
  }

  /**
   * The lease does not expire while all members are on one host, where none is expelled without
   * knowing it. That does not hold during a rejoin, which may add a second host.
   */
  void onMembers(JobState state) {
    isUnlimited =
        !isNeeded
            || (state.memberTable().isOnOneHost()
                && state
                    .round()
                    .filter(round -> round.subject() instanceof Command.Join)
                    .isEmpty());
  }

  /** Makes the lease invalid for as long as this PE has asked to be expelled. */
  void suspend(boolean hasAsked) {
    isSuspended = hasAsked;
  }

  /** Makes the next tick send a heartbeat, because the last one may have been lost. */
  void sendAtNextTick() {
    ticksSinceSending = Integer.MAX_VALUE;
  }

  /** Returns the heartbeat that is due, if any. */
  Optional<Command> tick() {
    ticksSinceRenewal++;
    isLost = isNeeded && !isValid() && ticksSinceRenewal > timeouts.silenceTicks(heartbeats);
    if (!isNeeded || ++ticksSinceSending < timeouts.heartbeatTicks()) {
      return Optional.empty();
    }
    ticksSinceSending = 0;
    return Optional.of(new Command.Heartbeat(clock.getAsLong(), timeouts.failure().toNanos()));
  }

  void revoke() {
    end = clock.getAsLong();
    isUnlimited = false;
  }
}
