package io.jshmem.control;

import io.jshmem.spi.Rendezvous;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * The right of this PE to change shared state. When it applies one of its own heartbeats, it knows
 * that it was still a member after sending that. The others take nothing from it, such as a lock,
 * until the lease has expired by their own clocks. So a PE that wakes from a pause cannot act on
 * stale knowledge.
 *
 * <p>An open job across hosts must also be the only one of its name. So its leases count only from
 * heartbeats that a majority of the listed hosts has seen, and a process speaks for a host only
 * once the leases that rest on its predecessor have expired.
 */
public final class Lease {
  /** One of this PE's heartbeats, which is in the log by this index. */
  private record Renewal(long index, long end) {}

  private static final int MOST_UNCONFIRMED = 64;

  private final LongSupplier clock;
  private final Timeouts timeouts;
  private final boolean isNeeded;
  private final Supplier<Optional<Rendezvous.HostClaim>> hostClaim;
  private final Queue<Renewal> unconfirmed = new ArrayDeque<>();
  private volatile boolean isUnlimited;
  private volatile boolean isSuspended;
  private volatile long end;
  private volatile boolean isLost;
  private boolean isCutOff;
  private long unconfirmedEnd;
  private long ticksSinceConfirmation;
  private boolean wasConfirmed;

  private long heartbeats;
  private long ticksSinceRenewal;
  private long ticksSinceSending = Integer.MAX_VALUE;

  Lease(
      LongSupplier clock,
      Timeouts timeouts,
      boolean isNeeded,
      Supplier<Optional<Rendezvous.HostClaim>> hostClaim) {
    this.hostClaim = hostClaim;
    this.clock = clock;
    this.timeouts = timeouts;
    this.isNeeded = isNeeded;
    this.isUnlimited = !isNeeded;
    this.end = clock.getAsLong();
    this.unconfirmedEnd = end;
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

  /** Returns whether this PE's heartbeats fail to get into the log. That also loses the lease. */
  boolean isCutOff() {
    return isCutOff;
  }

  /** Extends the lease by this PE's latest heartbeat in the state. */
  void renew(JobState state, int pe) {
    MemberTable members = state.memberTable();
    if (members.heartbeats(pe) != heartbeats) {
      heartbeats = members.heartbeats(pe);
      unconfirmedEnd = members.lastHeartbeat(pe).sentAt() + members.lastHeartbeat(pe).leaseNanos();
      ticksSinceRenewal = 0;
      if (unconfirmed.size() == MOST_UNCONFIRMED) {
        unconfirmed.remove();
      }
      unconfirmed.add(new Renewal(state.index(), unconfirmedEnd));
    }
    long confirmed =
        members.listedHosts() == 0
            ? state.index()
            : members.reachedByMajority(member -> members.lastHeartbeat(member.pe()).seenIndex());
    while (!unconfirmed.isEmpty() && unconfirmed.element().index <= confirmed) {
      end = unconfirmed.remove().end;
      ticksSinceConfirmation = 0;
      wasConfirmed = true;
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
                && state.memberTable().listedHosts() == 0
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
  Optional<Command> tick(long index) {
    ticksSinceRenewal++;
    ticksSinceConfirmation++;
    boolean isRenewed = !isSuspended && (isUnlimited || unconfirmedEnd - clock.getAsLong() > 0);
    isCutOff = isNeeded && !isRenewed && ticksSinceRenewal > timeouts.silenceTicks(heartbeats);
    isLost =
        isCutOff
            || (isNeeded
                && !isValid()
                && ticksSinceConfirmation > timeouts.silenceTicks(wasConfirmed ? 1 : 0));

    if (!isNeeded || ++ticksSinceSending < timeouts.heartbeatTicks()) {
      return Optional.empty();
    }
    ticksSinceSending = 0;

    long now = clock.getAsLong();
    Optional<Rendezvous.HostClaim> claim = hostClaim.get();
    boolean speaksForHost =
        claim.filter(held -> now - held.since() > timeouts.failure().toNanos()).isPresent();
    return Optional.of(
        new Command.Heartbeat(
            now,
            timeouts.failure().toNanos(),
            claim.map(Rendezvous.HostClaim::host).orElse(-1),
            speaksForHost ? index : -1));
  }

  void revoke() {
    end = clock.getAsLong();
    isUnlimited = false;
  }
}
