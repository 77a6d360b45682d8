package io.jshmem.p2p.envelope;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A sender's buffer, lent to a receiver in the same JVM so that the message is copied once. A
 * sender that would rather go on copies it aside meanwhile; one compare-and-swap settles who was
 * first.
 */
public final class Loan {
  private enum State {
    OPEN,
    TAKEN,
    SET_ASIDE
  }

  private static final long STEP_BYTES = 16 * 1024;

  private final AtomicReference<State> state = new AtomicReference<>(State.OPEN);
  private final MemorySegment original;

  /** Written before the state that vouches for it. */
  private MemorySegment aside = MemorySegment.NULL;

  private boolean revoked;

  public Loan(MemorySegment original) {
    this.original = original;
  }

  /**
   * The sender's side of the race. If it returns true, the receiver will never read the original.
   */
  public boolean setAside() {
    if (state.get() != State.OPEN) {
      return false;
    }
    MemorySegment copy = MemorySegment.ofArray(new byte[Math.toIntExact(original.byteSize())]);
    for (long done = 0; done < copy.byteSize() && state.get() == State.OPEN; done += STEP_BYTES) {
      MemorySegment.copy(original, done, copy, done, Math.min(STEP_BYTES, copy.byteSize() - done));
    }
    aside = copy;
    return state.compareAndSet(State.OPEN, State.SET_ASIDE);
  }

  /**
   * The receiver's side: copies a piece from whichever won. Returns false if the sender has given
   * up.
   */
  public synchronized boolean read(long offset, MemorySegment into, long bytes) {
    boolean fromAside = state.compareAndExchange(State.OPEN, State.TAKEN) == State.SET_ASIDE;
    if (revoked && !fromAside) {
      return false;
    }
    MemorySegment.copy(fromAside ? aside : original, offset, into, offset, bytes);
    return true;
  }

  /** Takes the original back. Once this returns, no read of it is under way. */
  synchronized void revoke() {
    revoked = true;
  }
}
