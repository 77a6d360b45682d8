package io.jshmem.p2p.envelope;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A send or a receive, and the program's buffer. Under the office's lock. */
abstract class Operation extends Transfer {
  final Office office;

  /** Null once the operation is over, so that nothing touches the program's memory any more. */
  @Nullable MemorySegment buffer;

  Operation(Office office) {
    super(office.pe.waits());
    this.office = office;
  }

  /**
   * Returns the buffer in a form that the calling thread can use. A confined one belongs to a
   * blocking call, whose thread cannot close the arena before {@link Office#abandon} has taken the
   * lock.
   */
  final MemorySegment reachable() {
    MemorySegment given = requireNonNull(buffer);
    return given.isAccessibleBy(Thread.currentThread()) ? given : unconfined(given);
  }

  @SuppressWarnings("restricted")
  static MemorySegment unconfined(MemorySegment segment) {
    return MemorySegment.ofAddress(segment.address()).reinterpret(segment.byteSize());
  }

  /** Fails it, unless it is over. */
  final void end(RuntimeException cause) {
    buffer = null;
    if (!isOver()) {
      fail(cause);
    }
  }

  /** Returns whether it still needs a buffer that is closed. Without the lock, a hint. */
  final boolean hasLostBuffer() {
    MemorySegment given = buffer;
    return given != null && !isOver() && !given.scope().isAlive();
  }

  final IllegalStateException lostBufferError() {
    return new IllegalStateException(
        "the buffer's array was freed, resized or removed, or its arena closed, while waiting for "
            + describe());
  }

  /** Fails it, as its buffer is closed. */
  abstract void onBufferLost();

  /** Takes it out of every queue in which it waits for a match, and fails it. */
  abstract void detach(RuntimeException cause);

  @Override
  protected final void poll() {
    office.poll();
    if (hasLostBuffer()) {
      office.onSegmentsClosed();
    }
  }

  @Override
  protected final void exclusively(Runnable action) {
    office.locked(action);
  }

  @Override
  public final String toString() {
    return describe();
  }
}
