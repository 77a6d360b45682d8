package io.jshmem.spml.tcp;

import io.jshmem.spi.support.DeliveryFailure;
import io.jshmem.spi.support.ProgressLock;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The frames that a source has issued and the target has not acknowledged, and the requests among
 * them that await a response. Each method allocates what it needs before it changes anything, so an
 * error never leaves a frame without its request. Guarded by the reactor's lock.
 */
final class RetransmitQueue {
  /** After this many bytes without a request, a sync is added so that the buffer drains in time. */
  private static final int SYNC_INTERVAL_BYTES = 256 << 10;

  private static final int MAX_REQUESTS = 1024;

  /** Borrowed payloads take no room, so for them a sync only shows that the link works. */
  private static final int BORROWED_SYNC_INTERVAL_BYTES = 2 << 20;

  private final DeliveryFailure undelivered = new DeliveryFailure();
  final SendBuffer buffer = new SendBuffer();
  private final ProgressLock.WaitSet changed;
  private @Nullable PendingRequest oldest;
  private @Nullable PendingRequest newest;
  private int requests;

  /** The buffer's end position just after the last request. */
  private long requestedAt;

  /** The sequence number of the last frame that is not a sync. */
  private long lastOperation;

  private int nextSlot;

  private long borrowedSinceRequest;

  /** False only if a quiet would have nothing to do. Read without the lock. */
  private volatile boolean needsQuiet;

  RetransmitQueue(ProgressLock.WaitSet changed) {
    this.changed = changed;
  }

  boolean needsQuiet() {
    return needsQuiet;
  }

  long lastOperation() {
    return lastOperation;
  }

  boolean isComplete() {
    return buffer.released() >= lastOperation;
  }

  boolean awaitsResponse() {
    return oldest != null;
  }

  List<PendingRequest> requests() {
    List<PendingRequest> all = new ArrayList<>();
    for (PendingRequest request = oldest; request != null; request = request.next) {
      all.add(request);
    }
    return all;
  }

  /** Returns whether a frame may be added now. It always leaves room for a sync. */
  boolean hasRoom(long head) {
    int kind = Frame.kind(head);
    return (kind < Frame.GET
            || requests < (kind == Frame.FETCH ? SessionState.SLOTS : MAX_REQUESTS))
        && (!Frame.borrows(head) || buffer.borrowed.hasRoom())
        && buffer.hasRoom(Frame.storedBytes(head) + Frame.HEADER_BYTES);
  }

  /** Returns the size to which the buffer should grow for a frame, or 0. */
  int growthFor(long head) {
    return buffer.growthFor(Frame.storedBytes(head) + Frame.HEADER_BYTES);
  }

  /** Returns an unused result slot of the {@link SessionState}. Call {@link #hasRoom} first. */
  int freeSlot() {
    return nextSlot;
  }

  /** Adds a frame that gets no response. Its body is in the buffer already. */
  void add(long head, long offset) {
    PendingRequest sync =
        buffer.end() + Frame.storedBytes(head) - requestedAt >= SYNC_INTERVAL_BYTES
            ? PendingRequest.sync()
            : null;
    markIncomplete();
    lastOperation = buffer.append(head, offset);
    if (sync != null) {
      append(Frame.head(Frame.SYNC, 0), 0, sync);
    }
  }

  /** Adds a put whose payload stays where it is. */
  void addBorrowing(long offset, BorrowedPayload payload) {
    int length = (int) payload.data.byteSize();
    PendingRequest sync =
        borrowedSinceRequest + length >= BORROWED_SYNC_INTERVAL_BYTES
            ? PendingRequest.sync()
            : null;
    markIncomplete();
    lastOperation = buffer.append(Frame.borrowingPut(length), offset);
    payload.after = buffer.end();
    buffer.borrowed.add(payload);
    borrowedSinceRequest += length;
    if (sync != null) {
      append(Frame.head(Frame.SYNC, 0), 0, sync);
    }
  }

  /** Adds a frame that gets a response. Its body is in the buffer already. */
  PendingRequest addRequest(long head, long offset, PendingRequest request) {
    boolean takesSlot = Frame.kind(head) == Frame.FETCH;
    markIncomplete();
    append(head, offset, request);
    lastOperation = request.sequence;
    if (takesSlot) {
      nextSlot = (nextSlot + 1) % SessionState.SLOTS;
    }
    return request;
  }

  /** Makes sure that a response will come which acknowledges all frames so far. */
  void sync() {
    if (oldest == null || requestedAt != buffer.end()) {
      append(Frame.head(Frame.SYNC, 0), 0, PendingRequest.sync());
    }
  }

  /** Delivers the response whose header has arrived. Returns false if its body is still missing. */
  boolean deliver(ReceiveBuffer in) throws ProtocolException {
    PendingRequest request = oldest;
    long sequence = in.longAt(Response.SEQUENCE);
    long length = in.longAt(Response.LENGTH);
    if (request == null || sequence != request.sequence || length != request.length) {
      throw new ProtocolException(
          "a response of " + length + " bytes to frame " + sequence + " was not requested");
    }
    if (!in.has(Response.HEADER_BYTES + request.length)) {
      return false;
    }
    changed.signalAll();
    try {
      if (request.into != null) {
        in.copy(Response.HEADER_BYTES, request.into, request.intoOffset, request.length);
      } else if (request.length == Long.BYTES) {
        request.complete(in.longAt(Response.HEADER_BYTES));
      }
    } catch (RuntimeException | Error e) {
      // Most likely the program has closed the arena. The error belongs to the request's caller.
      request.failure = e;
      if (!request.blocking) {
        undelivered.set(e, request.caller);
      }
    }
    request.done = true;
    in.skip(Response.HEADER_BYTES + request.length);
    release(sequence);
    dropOldest(request);
    return true;
  }

  /** Drops the frames that the target has applied, up to the first that still needs a response. */
  void acknowledge(long applied) throws ProtocolException {
    if (applied < 0 || applied > buffer.last()) {
      throw new ProtocolException("frame " + applied + " was acknowledged, but never sent");
    }
    changed.signalAll();
    while (oldest != null && oldest.isSync() && oldest.sequence <= applied) {
      dropOldest(oldest);
    }
    release(oldest == null ? applied : Math.min(applied, oldest.sequence - 1));
  }

  /** After a blocking get of this thread has failed, keeps late responses out of its segment. */
  void cancelBlockingGets() {
    for (PendingRequest request = oldest; request != null; request = request.next) {
      if (request.blocking && request.caller.equals(Thread.currentThread())) {
        request.into = null;
      }
    }
  }

  /** Drops all frames if they are only wakes and syncs, which a closed PE does not need. */
  void dropWakesAndSyncs() throws ProtocolException {
    for (long at = buffer.start(); at < buffer.end(); at += Frame.storedBytes(buffer.longAt(at))) {
      int kind = Frame.kind(buffer.longAt(at));
      if (kind != Frame.WAKE && kind != Frame.SYNC) {
        return;
      }
    }
    acknowledge(buffer.last());
  }

  /** See {@link DeliveryFailure#report}. */
  void reportUndelivered() {
    if (undelivered.isSet()) {
      needsQuiet = !isComplete();
      undelivered.report();
    }
  }

  private void markIncomplete() {
    if (!needsQuiet) {
      needsQuiet = true;
    }
  }

  private void append(long head, long offset, PendingRequest request) {
    long end = buffer.end() + Frame.storedBytes(head);
    request.sequence = buffer.append(head, offset);
    if (newest == null) {
      oldest = request;
    } else {
      newest.next = request;
    }
    newest = request;
    requests++;
    requestedAt = end;
    borrowedSinceRequest = 0;
  }

  private void dropOldest(PendingRequest request) {
    oldest = request.next;
    if (oldest == null) {
      newest = null;
    }
    request.next = null;
    requests--;
  }

  private void release(long sequence) {
    buffer.release(sequence);
    if (isComplete() && !undelivered.isSet()) {
      needsQuiet = false;
    }
  }
}
