package io.jshmem.control;

import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * Whether this PE may change what is shared. Each of its heartbeats that it applies proves that it
 * was a member after it sent that, and the others move nothing away from it until the lease has run
 * out by their own clocks. So a PE that wakes from a pause cannot act on what it knew before.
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
   * Returns whether this PE has tried in vain to renew it for the failure time-out. Until then one
   * that is not valid is worth waiting for. Thread-safe.
   */
  public boolean isLost() {
    return isLost;
  }

  /** Takes up this PE's latest heartbeat in the state. */
  void renew(JobState state, int pe) {
    MemberTable members = state.memberTable();
    if (members.heartbeats(pe) != heartbeats) {
      heartbeats = members.heartbeats(pe);
      end = members.lastHeartbeat(pe).sentAt() + members.lastHeartbeat(pe).leaseNanos();
      ticksSinceRenewal = 0;
    }
  }

  /** Nobody is expelled unawares while all are on one host, unless a PE is about to join them. */
  void onMembers(JobState state) {
    isUnlimited =
        !isNeeded
            || (state.memberTable().isOnOneHost()
                && state
                    .round()
                    .filter(round -> round.subject() instanceof Command.Join)
                    .isEmpty());
  }

  /** Makes the lease invalid for as long as this PE has offered to be expelled. */
  void suspend(boolean hasOffered) {
    isSuspended = hasOffered;
  }

  /** Has the next tick send a heartbeat, as the last may have been lost. */
  void hurry() {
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
