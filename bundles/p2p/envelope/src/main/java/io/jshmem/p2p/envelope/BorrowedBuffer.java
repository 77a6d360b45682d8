package io.jshmem.p2p.envelope;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A sender's buffer, lent to a receiver in the same JVM so that the message is copied once. A
 * blocking sender meanwhile makes a copy of its own, so that it can return if the receiver is late.
 * One compare-and-swap decides who was first. Thread-safe.
 */
final class BorrowedBuffer {
  private enum State {
    OPEN,
    TAKEN,
    COPIED
  }

  private static final long STEP_BYTES = 16 * 1024;

  private final AtomicReference<State> state = new AtomicReference<>(State.OPEN);
  private final MemorySegment original;

  /** Published by the change of the state to COPIED. */
  private MemorySegment senderCopy = MemorySegment.NULL;

  // Each side sets its flag and then reads the other's. A monitor could unmount a virtual thread
  // that holds its engine's lock.
  private volatile boolean revoked;
  private volatile boolean reading;

  BorrowedBuffer(MemorySegment original) {
    this.original = original;
  }

  /**
   * Called by the sender. If it returns true, the receiver will read a copy and never the original.
   */
  boolean replaceWithCopy() {
    if (state.get() != State.OPEN) {
      return false;
    }
    MemorySegment copy = MemorySegment.ofArray(new byte[Math.toIntExact(original.byteSize())]);
    for (long done = 0; done < copy.byteSize() && state.get() == State.OPEN; done += STEP_BYTES) {
      MemorySegment.copy(original, done, copy, done, Math.min(STEP_BYTES, copy.byteSize() - done));
    }
    senderCopy = copy;
    return state.compareAndSet(State.OPEN, State.COPIED);
  }

  /**
   * Called by the receiver to copy one piece. Returns false if the sender has taken its buffer
   * back.
   */
  boolean read(long offset, MemorySegment into, long bytes) {
    if (state.compareAndExchange(State.OPEN, State.TAKEN) == State.COPIED) {
      MemorySegment.copy(senderCopy, offset, into, offset, bytes);
      return true;
    }
    reading = true;
    try {
      if (revoked) {
        return false;
      }
      MemorySegment.copy(original, offset, into, offset, bytes);
      return true;
    } catch (IllegalStateException closedArena) {
      if (original.scope().isAlive()) {
        throw closedArena;
      }
      return false;
    } finally {
      reading = false;
    }
  }

  /** Takes the original back. Once this returns, no read of it is under way. */
  void revoke() {
    revoked = true;
    while (reading) {
      Thread.onSpinWait();
    }
  }
}
