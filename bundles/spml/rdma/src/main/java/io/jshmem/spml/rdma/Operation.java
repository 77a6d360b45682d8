package io.jshmem.spml.rdma;

import static java.util.Objects.requireNonNull;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Words;
import java.lang.foreign.MemorySegment;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One request to UCX, with the registered buffer that its data passes through. UCX never sees the
 * program's memory, so a request that outlives its route cannot touch it. Pooled, and used under
 * the engine's lock.
 */
final class Operation {
  /** What UCX is asked to do. */
  enum Kind {
    PUT,
    /** A put of one word. */
    STORE,
    /** A put of one word, performed as a swap. */
    ATOMIC_STORE,
    GET,
    ATOMIC,
    /** Completes once the puts before it have taken effect. */
    FLUSH,
    WAKE,
    /** A get that only shows that the peer answers. */
    PING
  }

  /** Holds a put's data, or from its start whatever comes back. */
  final MemorySegment buffer;

  final long registration;

  Kind kind = Kind.FLUSH;
  long offset;
  int bytes;
  AtomicOperation atomic = AtomicOperation.FETCH;
  long operand;
  long expected;

  /** Whether a blocked call takes the outcome from the buffer, and then releases it. */
  boolean awaited;

  // Where the outcome goes if no call waits for it.
  @Nullable MemorySegment into;
  long intoOffset;
  @Nullable LongConsumer result;

  /** Its place in its pipeline, from 1. */
  long number;

  /** The number of the operation that must be complete before this one starts, or 0. */
  long gate;

  boolean started;

  /** UCX's request while it is in progress, and then its status. */
  long request;

  Operation(MemorySegment buffer, long registration) {
    this.buffer = buffer;
    this.registration = registration;
  }

  /** Returns whether it may have changed the peer's memory although it is not complete. */
  boolean isInDoubt() {
    return started
        && switch (kind) {
          case PUT, STORE, ATOMIC_STORE -> true;
          case ATOMIC -> atomic != AtomicOperation.FETCH;
          case GET, FLUSH, WAKE, PING -> false;
        };
  }

  /** Gives the outcome of a non-blocking call to where that call asked for it. */
  void deliver() {
    if (into != null) {
      MemorySegment.copy(buffer, 0, into, intoOffset, bytes);
    } else if (result != null) {
      result.accept(Words.load(buffer, 0, bytes));
    }
  }

  /** Completes it over another route instead, unless its caller still waits and will do that. */
  void repeatOn(Endpoint next) {
    if (gate != 0) {
      next.fence();
    }
    if (awaited) {
      return;
    }
    switch (kind) {
      case PUT -> next.put(offset, buffer.asSlice(0, bytes));
      case STORE, ATOMIC_STORE -> next.store(offset, bytes, operand);
      case GET -> next.startGet(offset, requireNonNull(into).asSlice(intoOffset, bytes));
      case ATOMIC -> next.startAtomic(atomic, offset, bytes, operand, expected, result);
      case WAKE -> next.wake(operand == Worker.INSISTENT_WAKE_TAG);
      case FLUSH, PING -> {}
    }
  }

  void reset() {
    awaited = false;
    into = null;
    result = null;
    gate = 0;
    started = false;
  }
}
