package io.jshmem.spml.rdma;

import static java.util.Objects.requireNonNull;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.WordBatch;
import io.jshmem.spi.support.NetworkEndpoint;
import io.jshmem.spi.support.Words;
import java.lang.foreign.MemorySegment;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One request to UCX, with the registered buffer that its data pass through. UCX writes to none of
 * the program's memory that can be freed, so a request that outlives its route does no harm.
 * Operations are pooled, and guarded by the engine's lock.
 */
final class RdmaOperation {
  /** What UCX is asked to do. */
  enum Kind {
    PUT,
    /** A put of one word. */
    STORE,
    GET,
    ATOMIC,
    /** A {@link WordBatch} of stores or atomics, which no card can perform. */
    WRITES,
    /** Likewise, of loads. */
    LOADS,
    /** Completes once the puts before it have taken effect. */
    FLUSH,
    WAKE,
    /** A get that only shows that the peer answers. */
    PING,
    /** A get of an entry of the peer's {@link KeyTable}. */
    KEY,
    /** A route's first request, with the address to which the replies go. */
    HELLO
  }

  /** The {@link RequestHeader}, and the buffer after it. */
  final MemorySegment message;

  /** Holds a put's data, or the result of a get or an atomic. */
  final MemorySegment buffer;

  final long registration;

  Kind kind = Kind.FLUSH;
  long offset;
  int bytes;
  AtomicOperation atomic = AtomicOperation.FETCH;
  long operand;
  long expected;

  /** The program's memory that takes the place of the buffer, and its registration. */
  @Nullable MemorySegment borrowed;

  long borrowedRegistration;

  /** Whether that registration was made for this operation alone. */
  boolean ownsRegistration;

  /** Once it has started: whether a card performs it. If not, the peer's {@link Responder} does. */
  boolean oneSided;

  long replyTag;

  /** The next in its {@link OperationQueue}. */
  @Nullable RdmaOperation next;

  /** Whether a blocked call waits for it. That call then reads the result, and releases it. */
  boolean awaited;

  /**
   * The result of an awaited atomic, kept here as the buffer may be freed before its caller wakes.
   */
  long fetched;

  // Where the result goes if no call waits for it.
  @Nullable MemorySegment into;
  long intoOffset;
  @Nullable LongConsumer result;

  /** A copy of its batch of loads, for a failover: the reply overwrites the one in the buffer. */
  @Nullable WordBatch loads;

  /** The thread that made the non-blocking call. */
  @Nullable Thread caller;

  /** Its sequence number in its pipeline, from 1. */
  long number;

  /** The number of the operation that must be complete before this one starts, or 0. */
  long notBefore;

  boolean started;

  /** UCX's request while it is in progress, and then its status. */
  long request;

  RdmaOperation(MemorySegment message, long registration) {
    this.message = message;
    this.buffer = message.byteSize() == 0 ? message : message.asSlice(RequestHeader.BYTES);
    this.registration = registration;
  }

  /** Returns whether it may have changed the peer's memory, or may yet change this PE's heap. */
  boolean isInDoubt() {
    return started
        && switch (kind) {
          case PUT, STORE, WRITES -> true;
          case ATOMIC -> atomic != AtomicOperation.FETCH;
          case GET -> borrowed != null && Ucp.isRequest(request);
          case LOADS, FLUSH, WAKE, PING, KEY, HELLO -> false;
        };
  }

  WordBatch batch() {
    return new WordBatch(buffer.asSlice(0, bytes));
  }

  MemorySegment data() {
    return borrowed != null ? borrowed : buffer;
  }

  /** Returns what it counts against the limits. Borrowed memory only delays later operations. */
  long weight() {
    return borrowed != null ? bytes / 16 : buffer.byteSize();
  }

  /** Returns the size of what its request carries after the header. */
  int payloadBytes() {
    return switch (kind) {
      case PUT, HELLO, WRITES, LOADS -> bytes;
      default -> 0;
    };
  }

  int replyBytes() {
    return switch (kind) {
      case GET, ATOMIC -> bytes;
      case LOADS -> bytes - Long.BYTES;
      default -> 0;
    };
  }

  /** Writes the result of a non-blocking call to that call's segment or consumer. */
  void deliver() {
    if (into != null) {
      MemorySegment.copy(buffer, 0, into, intoOffset, replyBytes());
    } else if (result != null) {
      result.accept(Words.load(buffer, 0, bytes));
    }
  }

  /** Issues it again on another route, unless its caller is still blocked and will do that. */
  void repeatOn(Endpoint route) {
    if (notBefore != 0) {
      route.fence();
    }
    if (awaited) {
      return;
    }
    switch (kind) {
      case PUT -> NetworkEndpoint.repeatPut(route, offset, data().asSlice(0, bytes));
      case STORE -> route.store(offset, bytes, operand);
      case GET -> {
        if (borrowed != null) {
          route.get(offset, borrowed);
        } else if (into != null) {
          NetworkEndpoint.repeatGet(route, offset, into.asSlice(intoOffset, bytes));
        }
      }
      case ATOMIC -> route.startAtomic(atomic, offset, bytes, operand, expected, result);
      case WRITES -> route.startWrites(batch());
      case LOADS -> route.startLoads(requireNonNull(loads), requireNonNull(into));
      case WAKE -> route.wake(operand == UcpTags.FORCED_WAKE);
      case FLUSH, PING, KEY, HELLO -> {}
    }
  }

  void reset() {
    awaited = false;
    into = null;
    borrowed = null;
    ownsRegistration = false;
    result = null;
    loads = null;
    caller = null;
    notBefore = 0;
    started = false;
    oneSided = false;
  }
}
