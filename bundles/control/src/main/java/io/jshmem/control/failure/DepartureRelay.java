package io.jshmem.control.failure;

import java.util.BitSet;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Passes on, from PE 0, which PEs have closed. If all close at about the same time, that takes
 * three messages for each, and no connection but those to PE 0. For one thread at a time.
 */
public final class DepartureRelay {
  /** How it reaches the PEs. */
  public interface Peers {
    /** Starts to tell a PE that these have closed. A PE may stop once it is told so of itself. */
    void tell(int pe, BitSet closed);

    /** Blocks until a PE has all that it was told. */
    void complete(int pe);
  }

  /** How long news is gathered. A PE that waits for a closed one throws so much later. */
  private static final long DELAY_NANOS = 500_000_000;

  private static final long DELAY_PER_PE_NANOS = 1_000_000;

  private final int size;
  private final Peers peers;
  private int seen;
  private int relayed;
  private long newsSince;

  public DepartureRelay(int size, Peers peers) {
    this.size = size;
    this.peers = peers;
  }

  /** Takes the PEs that have closed so far, and returns the work that is due, which may block. */
  public Optional<Runnable> poll(BitSet closed, long now) {
    if (seen == relayed) {
      newsSince = now;
    }
    seen = closed.cardinality();
    if (seen == relayed
        || (seen < size && now - newsSince < DELAY_NANOS + size * DELAY_PER_PE_NANOS)) {
      return Optional.empty();
    }
    relayed = seen;
    return Optional.of(seen == size ? this::releaseAll : () -> tellRunning(closed));
  }

  private void tellRunning(BitSet closed) {
    others().filter(pe -> !closed.get(pe)).forEach(pe -> peers.tell(pe, closed));
  }

  /** All learn of the others before any may stop, so that none takes that for a death. */
  private void releaseAll() {
    others().forEach(pe -> peers.tell(pe, allBut(pe)));
    others().forEach(peers::complete);
    others().forEach(pe -> peers.tell(pe, only(pe)));
    others().forEach(peers::complete);
    peers.tell(0, only(0));
  }

  private IntStream others() {
    return IntStream.range(1, size);
  }

  private BitSet allBut(int pe) {
    BitSet pes = only(pe);
    pes.flip(0, size);
    return pes;
  }

  private static BitSet only(int pe) {
    BitSet pes = new BitSet();
    pes.set(pe);
    return pes;
  }
}
