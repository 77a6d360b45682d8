package io.jshmem.runtime.lock;

import io.jshmem.runtime.memory.PrivateLayout;
import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.PeerWindow;
import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.AtomicOperation;

/**
 * The state on a lock's home that lets the lock survive its users' deaths: the generation of the
 * component's queue, and a slot in which each PE records its next step before taking it. Only a PE
 * itself writes its slot. Thread-safe.
 */
record LockRecoveryState(
    int me, Routes routes, MembershipView membership, PeerWindow home, long base) {
  /** What a PE is doing with the lock. */
  enum Phase {
    IDLE,
    /** It may be touching the component's queue. */
    QUEUEING,
    /** It has found the lock in recovery, and waits for its turn at the home. */
    PARKED,
    HOLDING
  }

  /** A PE's slot. The place is its position in the order of arrival, and wraps around. */
  @SuppressWarnings("EnumOrdinal") // The word never leaves a job.
  record Slot(Phase phase, int incarnation, long place) {
    private static final int PLACE_SHIFT = 28;
    private static final Phase[] PHASES = Phase.values();

    static Slot of(long word) {
      return new Slot(
          PHASES[(int) word & 3],
          (int) (word & (1 << PLACE_SHIFT) - 1) >> 2,
          word & -(1L << PLACE_SHIFT));
    }

    static long word(Phase phase, int incarnation, long ticket) {
      return (ticket & -(1L << PLACE_SHIFT)) | (long) incarnation << 2 | phase.ordinal();
    }

    boolean isBehind(long ticket) {
      return place - (ticket & -(1L << PLACE_SHIFT)) > 0;
    }
  }

  /**
   * The next arrival's ticket: its place in the high bits, and in the low bits the generation,
   * which is odd during a recovery.
   */
  private static final long TICKET = 0;

  /** Set from when a holder's death is detected until the next holder is told. */
  private static final long HOLDER_DIED = 8;

  /** Set by the first holder at a home that the lock has moved to. */
  private static final long HANDED_OVER = 16;

  /** Two words for each PE: its slot, and its first incarnation that has not been cleaned up. */
  private static final long SLOTS = 128;

  private static final long ONE_PLACE = 1L << Slot.PLACE_SHIFT;

  static long bytes(int pes) {
    return RegionLayout.roundUp(SLOTS + 2L * Long.BYTES * pes, PrivateLayout.ALIGNMENT);
  }

  static int generation(long ticket) {
    return (int) (ticket & (ONE_PLACE - 1));
  }

  static boolean isRecovering(long ticket) {
    return (ticket & 1) != 0;
  }

  /** Records an arrival and returns its ticket. Any recovery that begins later sees the record. */
  long arrive() {
    record(Phase.QUEUEING, 0);
    home.fence();
    return home.fetchAdd(base + TICKET, ONE_PLACE);
  }

  /** Records that this PE holds the lock. Returns false if a recovery had begun by then. */
  boolean confirmHold() {
    record(Phase.HOLDING, 0);
    home.fence();
    return !isRecovering(home.fetchAdd(base + TICKET, 0));
  }

  void record(Phase phase, long ticket) {
    home.publish(slotAt(me), Slot.word(phase, membership.ownIncarnation(), ticket));
  }

  long nextTicket() {
    return home.load(base + TICKET);
  }

  void beginRecovery() {
    routes.atomics().apply(home.pe(), AtomicOperation.OR, base + TICKET, Long.BYTES, 1, 0);
  }

  /** Begins a recovery if nobody has arrived at this home yet. */
  void beginRecoveryIfUnused() {
    home.compareSwap(base + TICKET, 0, 1);
  }

  /** Starts the next generation. Only for the holder, during a recovery. */
  void endRecovery() {
    home.fetchAdd(base + TICKET, 1);
  }

  Slot slot(int other) {
    return Slot.of(home.load(slotAt(other)));
  }

  /** Returns whether a slot shows a use of the lock that has neither ended nor been cleaned up. */
  boolean isOpen(int other, Slot slot) {
    return slot.phase != Phase.IDLE && slot.incarnation >= home.load(slotAt(other) + Long.BYTES);
  }

  /** Cleans up after an incarnation that the home has fenced. */
  void cleanUp(int other, Slot slot) {
    if (slot.phase == Phase.HOLDING) {
      home.store(base + HOLDER_DIED, 1);
    }
    home.publish(slotAt(other) + Long.BYTES, slot.incarnation + 1L);
  }

  /** For a holder whose hold is recorded: returns and clears whether the last one died. */
  boolean takeHolderDied() {
    home.quiet();
    boolean died = home.load(base + HOLDER_DIED) != 0;
    home.store(base + HOLDER_DIED, 0);
    home.quiet();
    return died;
  }

  /** Undoes {@link #takeHolderDied}. Begins a recovery, as the flag is read only during one. */
  void restoreHolderDied() {
    home.store(base + HOLDER_DIED, 1);
    home.quiet();
    beginRecovery();
  }

  boolean isHandedOver() {
    return home.load(base + HANDED_OVER) != 0;
  }

  void markHandedOver() {
    home.publish(base + HANDED_OVER, 1);
  }

  private long slotAt(int other) {
    return base + SLOTS + 2L * Long.BYTES * other;
  }
}
