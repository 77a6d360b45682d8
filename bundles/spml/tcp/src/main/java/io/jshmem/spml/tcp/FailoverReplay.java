package io.jshmem.spml.tcp;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.WordBatch;
import io.jshmem.spi.support.NetworkEndpoint;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Completes a stopped session's unacknowledged frames over another route. It runs without the
 * reactor's lock, which that route may need; nothing else touches the queue meanwhile.
 */
final class FailoverReplay {
  private final SendBuffer buffer;
  private final Iterator<PendingRequest> requests;
  private final long stateOffset;
  private final Endpoint next;
  private @Nullable BorrowedPayload payload;
  private long applied;

  /** The results of the fetching atomics, which the caller delivers under the lock. */
  private final Map<PendingRequest, Long> words = new LinkedHashMap<>();

  FailoverReplay(RetransmitQueue queue, long stateOffset, Endpoint next) {
    this.buffer = queue.buffer;
    this.payload = buffer.borrowed.oldest();
    this.requests = queue.requests().iterator();
    this.stateOffset = stateOffset;
    this.next = next;
  }

  /**
   * Returns the results of the atomics. A blocking read is skipped, since its caller repeats it,
   * and so is a blocking put from borrowed memory.
   */
  Map<PendingRequest, Long> finish(Duration timeout) {
    applied = stateOffset < 0 ? 0 : SessionState.seal(next, stateOffset, timeout);
    for (long at = buffer.start(); at < buffer.end(); at += Frame.storedBytes(buffer.longAt(at))) {
      boolean done = buffer.longAt(at + Frame.SEQUENCE) <= applied;
      if (payload != null && payload.after == at + Frame.HEADER_BYTES) {
        replayBorrowed(at, payload, done);
        payload = payload.next;
      } else if (Frame.kind(buffer.longAt(at)) >= Frame.GET) {
        replayRequest(at, requests.next(), done);
      } else if (!done) {
        replayWrite(at);
        // Fences are not recorded, so assume one after every frame.
        next.fence();
      }
    }
    next.quiet();
    return words;
  }

  /**
   * Lets a blocking put see that it has taken effect, so that it is not repeated. Needs the lock.
   */
  void releaseApplied() {
    buffer.release(Math.max(buffer.released(), Math.min(applied, buffer.last())));
  }

  private void replayBorrowed(long at, BorrowedPayload borrowed, boolean done) {
    if (!done && !borrowed.blocking && !borrowed.isCancelled) {
      next.put(buffer.longAt(at + Frame.OFFSET), borrowed.data);
      next.fence();
    }
  }

  private void replayWrite(long at) {
    long head = buffer.longAt(at);
    long offset = buffer.longAt(at + Frame.OFFSET);
    switch (Frame.kind(head)) {
      case Frame.PUT ->
          next.put(offset, buffer.copyOf(at + Frame.HEADER_BYTES, Frame.length(head)));
      case Frame.STORE -> next.store(offset, Frame.width(head), buffer.longAt(at + Frame.OPERAND));
      case Frame.UPDATE -> {
        requireAtomics();
        next.startAtomic(
            Frame.operation(head),
            offset,
            Frame.width(head),
            buffer.longAt(at + Frame.OPERAND),
            buffer.longAt(at + Frame.EXPECTED),
            null);
      }
      case Frame.WRITES -> {
        WordBatch batch = batchAt(at);
        if (batch.operation() != null) {
          requireAtomics();
        }
        next.startWrites(batch);
      }
      default -> next.wake(Frame.width(head) != 0);
    }
  }

  private void replayRequest(long at, PendingRequest request, boolean done) {
    long head = buffer.longAt(at);
    long offset = buffer.longAt(at + Frame.OFFSET);
    if (Frame.kind(head) == Frame.FETCH && done) {
      words.put(
          request, next.load(SessionState.resultAt(stateOffset, Frame.slot(head)), Long.BYTES));
    } else if (Frame.kind(head) == Frame.FETCH) {
      requireAtomics();
      words.put(
          request,
          next.atomic(
              Frame.operation(head),
              offset,
              Frame.width(head),
              buffer.longAt(at + Frame.OPERAND),
              buffer.longAt(at + Frame.EXPECTED)));
    } else if (Frame.kind(head) == Frame.LOADS) {
      next.startLoads(batchAt(at), requireNonNull(request.into));
    } else if (request.into != null && !request.blocking) {
      NetworkEndpoint.repeatGet(
          next, offset, request.into.asSlice(request.intoOffset, request.length));
    }
  }

  private WordBatch batchAt(long at) {
    return new WordBatch(buffer.copyOf(at + Frame.HEADER_BYTES, Frame.length(buffer.longAt(at))));
  }

  private void requireAtomics() {
    if (!next.hasAtomics()) {
      throw new ShmemException("one is an atomic, and the new route has none; set atomic=basic");
    }
  }
}
