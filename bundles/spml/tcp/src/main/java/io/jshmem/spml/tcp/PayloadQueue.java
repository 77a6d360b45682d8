package io.jshmem.spml.tcp;

import org.jspecify.annotations.Nullable;

/** The borrowed payloads of a session's unacknowledged frames. Guarded by the reactor's lock. */
final class PayloadQueue {
  /** It bounds how long a later frame, such as a heartbeat, waits behind them. */
  private static final long MAX_BYTES = 4 << 20;

  private @Nullable BorrowedPayload oldest;
  private @Nullable BorrowedPayload newest;
  private @Nullable BorrowedPayload firstUnsent;
  private long bytes;

  boolean hasRoom() {
    return bytes < MAX_BYTES;
  }

  @Nullable BorrowedPayload oldest() {
    return oldest;
  }

  @Nullable BorrowedPayload firstUnsent() {
    return firstUnsent;
  }

  void add(BorrowedPayload payload) {
    if (newest == null) {
      oldest = payload;
    } else {
      newest.next = payload;
    }
    newest = payload;
    firstUnsent = firstUnsent == null ? payload : firstUnsent;
    bytes += payload.data.byteSize();
  }

  void markSent(BorrowedPayload payload) {
    firstUnsent = payload.next;
  }

  /** Drops the payloads of the frames before a position. */
  void release(long position) {
    for (BorrowedPayload payload = oldest;
        payload != null && payload.after <= position;
        payload = oldest) {
      bytes -= payload.data.byteSize();
      oldest = payload.next;
      if (payload.equals(firstUnsent)) {
        firstUnsent = oldest;
      }
    }
    if (oldest == null) {
      newest = null;
    }
  }

  void rewind() {
    firstUnsent = oldest;
    for (BorrowedPayload payload = oldest; payload != null; payload = payload.next) {
      payload.unsent.rewind();
    }
  }

  /** After a blocking put of this thread has failed, keeps the socket out of its memory. */
  void cancelBlocking() {
    for (BorrowedPayload payload = oldest; payload != null; payload = payload.next) {
      payload.isCancelled |= payload.blocking && payload.caller.equals(Thread.currentThread());
    }
  }
}
