package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.support.Words;
import io.jshmem.spml.rdma.UcpStructs.EndpointParams;
import io.jshmem.spml.rdma.UcpStructs.RequestParams;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * A UCP endpoint. The routes to a peer and the replies to that peer share it. Guarded by the
 * engine's lock.
 */
final class UcpEndpoint {

  private static final String CURE = "give both PEs a common transport and network";

  private final UcpWorker worker;
  private final Ucp ucp;
  private final long endpoint;
  private final MemorySegment failure;
  private boolean discarded;

  /** Null if no card reaches the peer's region. */
  private @Nullable RemoteKeys keys;

  /**
   * Starts to connect, without waiting for the peer. UCX sets {@code failure} if the link fails.
   */
  UcpEndpoint(UcpWorker worker, String address, MemorySegment failure) {
    this.worker = worker;
    this.ucp = worker.ucp;
    this.failure = failure;
    try (Arena arena = Arena.ofConfined()) {
      // Without an error handler UCX aborts when a device reports an error. Its mode for failed
      // peers stays off, since that rules out shared memory.
      MemorySegment params =
          EndpointParams.of(arena, decode(arena, address), UcxLibc.RAISE_FLAG, failure.address());
      MemorySegment out = arena.allocate(JAVA_LONG);
      ucp.check(ucp.epCreate(worker.handle, params.address(), out.address()), "connect", CURE);
      endpoint = out.get(JAVA_LONG, 0);
    }
  }

  /** Returns the keys to the peer's region, or null if no card reaches it. */
  @Nullable RemoteKeys useRegion(RdmaAddress address) {
    if (keys == null
        && address.pinnable() > 0
        && (worker.hasAtomics || UcpLanes.hasCard(ucp, endpoint))) {
      keys = new RemoteKeys(ucp, endpoint, address);
    }
    return keys;
  }

  /** Returns whether UCX has found the link broken. */
  boolean hasFailed() {
    return Words.load(failure, 0, Long.BYTES) != 0;
  }

  /** Keeps later routes from sharing this connection. */
  void discard() {
    discarded = true;
  }

  boolean isShareable() {
    return !discarded && !hasFailed();
  }

  /** Hands an operation of a route to UCX, and returns the {@code ucs_status_ptr_t}. */
  long start(RdmaOperation operation, long requestTag) {
    long plain = worker.plainParams.address();
    return switch (operation.kind) {
      case PUT, STORE, GET, PING, KEY, ATOMIC, WRITES, LOADS, HELLO -> {
        long key = keys != null && worker.cardPerforms(operation.kind) ? keys.keyFor(operation) : 0;
        operation.oneSided = key != 0;
        yield key != 0 ? transfer(operation, key) : request(operation, requestTag);
      }
      case FLUSH -> ucp.epFlush(endpoint, plain);
      case WAKE -> ucp.tagSend(endpoint, 0, 0, operation.operand, plain);
    };
  }

  /** Sends the reply that is in an operation's buffer, and returns the {@code ucs_status_ptr_t}. */
  long reply(RdmaOperation operation) {
    return send(operation, operation.buffer, operation.replyBytes(), operation.replyTag);
  }

  /** Returns the {@code ucp_atomic_op_t}, or -1 if UCX has no such atomic. */
  static int opcode(AtomicOperation operation) {
    return switch (operation) {
      case FETCH, ADD -> Ucp.UCP_ATOMIC_OP_ADD;
      case SWAP -> Ucp.UCP_ATOMIC_OP_SWAP;
      case COMPARE_SWAP -> Ucp.UCP_ATOMIC_OP_CSWAP;
      case AND -> Ucp.UCP_ATOMIC_OP_AND;
      case OR -> Ucp.UCP_ATOMIC_OP_OR;
      case XOR -> Ucp.UCP_ATOMIC_OP_XOR;
      default -> -1;
    };
  }

  void destroyKeys() {
    if (keys != null) {
      keys.destroy();
    }
  }

  /**
   * Sends a request, and posts the receive for its reply. Only that receive is tracked, because a
   * reply also proves that the request has left its buffer.
   */
  private long request(RdmaOperation operation, long tag) {
    operation.replyTag = worker.nextReplyTag();
    RequestHeader.write(operation);
    long sent =
        send(operation, operation.message, RequestHeader.BYTES + operation.payloadBytes(), tag);
    if (sent != Ucp.UCS_OK && !Ucp.isRequest(sent)) {
      return sent;
    }
    worker.freeRequest(sent);
    return worker.receive(operation.replyTag, operation.buffer, operation.replyBytes());
  }

  private long send(RdmaOperation operation, MemorySegment from, int bytes, long tag) {
    return ucp.tagSend(endpoint, from.address(), bytes, tag, params(operation));
  }

  private long transfer(RdmaOperation operation, long key) {
    long buffer = operation.data().address();
    long remote = requireNonNull(keys).addressOf(operation);
    if (operation.kind == RdmaOperation.Kind.ATOMIC) {
      return atomic(operation, remote, key);
    }
    return operation.kind == RdmaOperation.Kind.PUT || operation.kind == RdmaOperation.Kind.STORE
        ? ucp.put(endpoint, buffer, operation.bytes, remote, key, params(operation))
        : ucp.get(endpoint, buffer, operation.bytes, remote, key, params(operation));
  }

  /** The buffer's first word gets the old value, and its second has the operand. */
  private long atomic(RdmaOperation operation, long remote, long key) {
    int opcode = opcode(operation.atomic);
    // For a compare-and-swap, UCX takes the new value from where the old one will go.
    Words.store(operation.buffer, 0, operation.bytes, operation.operand);
    Words.store(
        operation.buffer,
        Long.BYTES,
        operation.bytes,
        opcode == Ucp.UCP_ATOMIC_OP_CSWAP ? operation.expected : operation.operand);
    long buffer = operation.buffer.address();
    RequestParams.setAtomic(worker.atomicParams, operation.bytes, buffer);
    return ucp.atomic(
        endpoint, opcode, buffer + Long.BYTES, remote, key, worker.atomicParams.address());
  }

  private long params(RdmaOperation operation) {
    long registration =
        operation.borrowed != null ? operation.borrowedRegistration : operation.registration;
    if (registration == 0) {
      return worker.plainParams.address();
    }
    RequestParams.setRegistration(worker.params, registration);
    return worker.params.address();
  }

  private static long decode(Arena arena, String base64) {
    return arena.allocateFrom(JAVA_BYTE, Base64.getDecoder().decode(base64)).address();
  }
}
