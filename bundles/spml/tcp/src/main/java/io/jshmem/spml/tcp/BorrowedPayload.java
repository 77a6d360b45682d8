package io.jshmem.spml.tcp;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The payload of a put that stays in the caller's memory until the target has acknowledged it. Only
 * its header is in the {@link SendBuffer}. Guarded by the reactor's lock.
 */
final class BorrowedPayload {
  final Thread caller = Thread.currentThread();

  /** Whether its caller blocks until the acknowledgement has come. */
  final boolean blocking;

  final MemorySegment data;

  /** Its position marks the next write to the socket. */
  final ByteBuffer unsent;

  /** The position in the send buffer at which its header ends. */
  long after;

  /** Set if the call has failed, so that its memory may be gone. */
  boolean isCancelled;

  /** The next in the send buffer. */
  @Nullable BorrowedPayload next;

  BorrowedPayload(MemorySegment data, boolean blocking) {
    this.data = data;
    this.blocking = blocking;
    this.unsent = data.asByteBuffer();
  }
}
