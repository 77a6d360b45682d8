package io.jshmem.runtime.lock;

import static io.jshmem.runtime.lock.LockRecoveryState.generation;
import static io.jshmem.runtime.lock.LockRecoveryState.isRecovering;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.lock.LockHome.Placement;
import io.jshmem.runtime.lock.LockRecoveryState.Phase;
import io.jshmem.runtime.lock.LockRecoveryState.Slot;
import io.jshmem.runtime.pe.Incarnation;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.PeerWindow;
import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.LockAlgorithm;
import io.jshmem.spi.LockSite;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Wait;
import java.lang.foreign.MemorySegment;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A lock at one home, which survives the death of holders and waiters. A death may leave the
 * component's queue in any state, so a PE that notices one begins a recovery in the {@link
 * LockRecoveryState}. The waiters then leave the queue, and are served at the home in order of
 * arrival, as in Lamport's bakery algorithm. The first PE that arrived during the recovery resets
 * the queue and ends the recovery. A lock that has moved here begins in recovery.
 * models/lock-recovery.pml checks this.
 *
 * <p>Once the home has failed, every call throws a {@link PeerFailedException}.
 */
final class RecoverableLock implements PeLock, LockSite {
  /** Thrown to end a wait in the queue when a recovery is due. */
  private static final class RecoveryNeeded extends RuntimeException {
    RecoveryNeeded() {
      super("the lock's queue is being rebuilt", null, false, false);
    }
  }

  private enum Outcome {
    HELD,
    GIVEN_UP,
    RECOVERING
  }

  private final LocalPe pe;
  private final RecoverableLocks locks;
  private final MembershipView membership;

  private final int me;

  private final LockUsers users;
  private final FencingTokens tokens;
  final Placement placement;
  private final int home;
  private final LockRecoveryState state;
  private final HomeHandover handover;
  private final long queueOffset;
  private final long queueBytes;
  private final LockAlgorithm queue;

  /** The generation for which this PE's part of the queue was last zeroed. */
  private int ownGeneration;

  private boolean hasArrivedBefore;
  private boolean holdsQueue;
  private boolean lastHolderDied;
  private boolean releasing;

  /** Set while this PE has left the queue inconsistent and has not managed to begin a recovery. */
  private boolean mustBeginRecovery;

  RecoverableLock(RecoverableLocks locks, LockLayout layout, LockUsers users, Placement placement) {
    this.pe = locks.pe();
    this.locks = locks;
    this.membership = locks.membership();
    this.me = pe.job().pe();

    this.users = users;
    this.tokens = new FencingTokens(locks.tokenRanges(), layout);
    this.placement = placement;
    this.home = placement.pe();
    Routes routes = locks.routes();
    this.state =
        new LockRecoveryState(me, routes, membership, routes.to(home), layout.afterHeader());
    this.handover = new HomeHandover(routes.to(me), locks, layout, placement);
    this.queueOffset = layout.afterHeader() + LockRecoveryState.bytes(pe.job().size());
    this.queueBytes = locks.component().bytes(pe.job().size());
    this.queue = locks.component().open(this);
  }

  @Override
  public boolean tryAcquire() {
    return enter(null);
  }

  @Override
  public boolean acquire(Deadline deadline) {
    return enter(deadline);
  }

  @Override
  public long drawToken() {
    try {
      requireHome(membership.pin(home));
      return tokens.draw(pe.window(home));
    } finally {
      membership.unpin(home);
    }
  }

  @Override
  public boolean lastHolderDied() {
    return lastHolderDied;
  }

  @Override
  public Pe pe() {
    return pe;
  }

  @Override
  public long offset() {
    return queueOffset;
  }

  @Override
  public int home() {
    return home;
  }

  @Override
  public Wait waitFor(BooleanSupplier condition) {
    return users.waitFor(
        condition,
        () -> {
          requireHomeAndMajority();
          if (isRecovering(state.nextTicket()) || hasDeadUser()) {
            throw new RecoveryNeeded();
          }
        });
  }

  private boolean enter(@Nullable Deadline deadline) {
    locks.requireMajority().run();
    if (!acquireAtHome(deadline)) {
      return false;
    }
    try {
      // Check again: this PE or the home may have been paused, and the lock moved meanwhile.
      locks.requireMajority().run();
      return true;
    } catch (RuntimeException e) {
      try {
        release(false);
      } catch (RuntimeException also) {
        e.addSuppressed(also);
      }
      throw e;
    }
  }

  private boolean acquireAtHome(@Nullable Deadline deadline) {
    boolean held = false;
    try {
      requireHome(membership.pin(home));
      handover.beginUse();
      prepareFirstArrival();
      if (mustBeginRecovery) {
        beginRecovery();
      }
      try {
        held = contend(deadline);
        return held;
      } finally {
        if (!held) {
          leaveQueue(Phase.IDLE, 0);
        }
      }
    } finally {
      if (!held) {
        handover.endUse();
      }
      membership.unpin(home);
    }
  }

  private void prepareFirstArrival() {
    if (hasArrivedBefore) {
      return;
    }
    if (placement.epoch() > 0) {
      state.beginRecoveryIfUnused();
    }
    // An earlier incarnation of this PE may have died here, and its slot is about to be reused.
    if (membership.ownIncarnation() > 0) {
      Slot slot = state.slot(me);
      if (state.isOpen(me, slot)) {
        beginRecovery();
        state.cleanUp(me, slot);
      }
    }
    hasArrivedBefore = true;
  }

  private boolean contend(@Nullable Deadline deadline) {
    lastHolderDied = false;
    while (true) {
      long ticket = state.arrive();
      Outcome outcome = isRecovering(ticket) ? Outcome.RECOVERING : joinQueue(ticket, deadline);
      if (outcome != Outcome.RECOVERING) {
        holdsQueue = outcome == Outcome.HELD;
        return holdsQueue;
      }
      leaveQueue(Phase.PARKED, ticket);
      int recovery = generation(ticket) | 1;
      BooleanSupplier hasEnded = () -> generation(state.nextTicket()) != recovery;
      Wait turn =
          users.waitFor(
              () -> isFirst(ticket) || hasEnded.getAsBoolean(), this::requireHomeAndMajority);
      if (!(deadline == null ? turn.isOver() : pe.waits().await(turn, deadline))) {
        return false;
      }
      // Check this after reading the slots, as they mean nothing once the queue is in use again.
      if (!hasEnded.getAsBoolean()) {
        takeOver(isRecovering(ticket), recovery);
        return true;
      }
    }
  }

  private Outcome joinQueue(long ticket, @Nullable Deadline deadline) {
    if (ownGeneration != generation(ticket) && me != home) {
      if (!isOwnPartSafe()) {
        beginRecovery();
        return Outcome.RECOVERING;
      }
      zeroQueue(pe.window(me));
    }
    ownGeneration = generation(ticket);
    try {
      if (deadline == null ? queue.tryAcquire() : queue.acquire(deadline)) {
        return state.confirmHold() ? Outcome.HELD : Outcome.RECOVERING;
      } else if (!hasDeadUser()) {
        return Outcome.GIVEN_UP;
      }
    } catch (RuntimeException e) {
      if (!isRepairable(e)) {
        beginRecovery();
        throw e;
      }
    }
    beginRecovery();
    return Outcome.RECOVERING;
  }

  @Override
  public void release(boolean wasUsed) {
    boolean forwardsDeath = !wasUsed && lastHolderDied;
    boolean isLastHolder = true;
    releasing = true;
    try {
      requireHome(membership.pin(home));
      if (forwardsDeath) {
        state.restoreHolderDied();
      }
      if (holdsQueue) {
        state.record(Phase.QUEUEING, 0);
        pe.window(home).quiet();
      }
      isLastHolder = false;
      passOn();
    } finally {
      if (isLastHolder
          && !forwardsDeath
          && !membership.of(home).isLiving(placement.incarnation())) {
        handover.recordRelease();
      }
      handover.endUse();
      membership.unpin(home);
      releasing = false;
    }
  }

  private void passOn() {
    try {
      if (holdsQueue) {
        queue.release();
      }
    } catch (RuntimeException e) {
      beginRecovery();
      if (!isRepairable(e)) {
        throw e;
      }
    } finally {
      leaveQueue(Phase.IDLE, 0);
    }
    if (!holdsQueue) {
      pe.window(home).quiet();
    }
  }

  /** Completes this PE's writes to the queue first, or they could land in the next generation. */
  private void leaveQueue(Phase phase, long ticket) {
    locks.routes().quietUnmapped();
    // Until a recovery has begun, the slot stays open, so that the others recover if this PE fails.
    if (!mustBeginRecovery) {
      state.record(phase, ticket);
    }
  }

  /** This is an atomic. With {@code atomic/basic} it waits, and so throws if this PE is closing. */
  private void beginRecovery() {
    mustBeginRecovery = true;
    state.beginRecovery();
    mustBeginRecovery = false;
  }

  private void requireHome(Incarnation incarnation) {
    if (!incarnation.isLiving(placement.incarnation())) {
      membership.requireMember();
      throw new PeerFailedException(
          home, "PE " + home + " has failed, and is the home of " + users.label());
    }
  }

  private void requireHomeAndMajority() {
    requireHome(membership.of(home));
    try {
      locks.requireMajority().run();
    } catch (RuntimeException e) {
      // A release needs no majority. It stops waiting for a successor, and a recovery takes over.
      throw releasing ? new RecoveryNeeded() : e;
    }
  }

  private boolean isRepairable(RuntimeException e) {
    return e instanceof RecoveryNeeded
        || (e instanceof PeerFailedException failure
            && failure.pe() != home
            && failure.pe() != me
            && !membership.of(failure.pe()).isLiving(0));
  }

  /** Returns whether a PE died while using the lock, and nobody has cleaned up after it. */
  private boolean hasDeadUser() {
    return membership.changes() > 0 && others().anyMatch(this::hasDiedAsUser);
  }

  private boolean hasDiedAsUser(int other) {
    if (membership.of(other).isLiving(0)) {
      return false;
    }
    Slot slot = state.slot(other);
    return membership.of(other).hasEnded(slot.incarnation()) && state.isOpen(other, slot);
  }

  private boolean isFirst(long ticket) {
    return others().allMatch(other -> yieldsTo(other, ticket))
        && (!awaitsHandover() || handover.isComplete());
  }

  private boolean yieldsTo(int other, long ticket) {
    Slot slot = state.slot(other);
    return slot.phase() == Phase.IDLE
        || (slot.phase() == Phase.PARKED && slot.isBehind(ticket))
        || locks.fencing().isFencedAt(home, other, slot.incarnation());
  }

  private boolean awaitsHandover() {
    return placement.epoch() > 0 && !state.isHandedOver();
  }

  private void takeOver(boolean endsRecovery, int recovery) {
    state.record(Phase.HOLDING, 0);
    others().forEach(this::cleanUpIfFenced);
    if (awaitsHandover()) {
      // The old home may have held the lock itself, so assume a death unless a release is recorded.
      lastHolderDied = !handover.takeReleaseRecord();
      state.markHandedOver();
    }
    lastHolderDied |= state.takeHolderDied();
    holdsQueue = false;
    if (endsRecovery && isOwnPartSafe()) {
      zeroQueue(pe.window(me));
      zeroQueue(pe.window(home));
      holdsQueue = queue.tryAcquire();
      ownGeneration = generation(recovery + 1L);
      state.endRecovery();
    }
  }

  private void cleanUpIfFenced(int other) {
    Slot slot = state.slot(other);
    if (locks.fencing().isFencedAt(home, other, slot.incarnation())) {
      // Read again, because its last write may have landed just before it was fenced.
      Slot last = state.slot(other);
      if (last.incarnation() == slot.incarnation() && state.isOpen(other, last)) {
        state.cleanUp(other, last);
      }
    }
  }

  /**
   * An expelled PE may still be running. Until this PE has fenced it too, it could write a grant
   * from an earlier generation into this PE's part of the queue.
   */
  private boolean isOwnPartSafe() {
    return locks.fencing().hasCaughtUpWith(home);
  }

  private void zeroQueue(PeerWindow where) {
    where.put(
        queueOffset, MemorySegment.ofArray(new byte[Math.toIntExact(queueBytes)]), 0, queueBytes);
    where.quiet();
  }

  private IntStream others() {
    return membership.pes().filter(other -> other != me);
  }
}
