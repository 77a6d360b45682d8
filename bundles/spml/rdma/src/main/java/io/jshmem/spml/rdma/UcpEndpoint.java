package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.spi.support.Words;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Base64;
import java.util.regex.Pattern;

/**
 * A UCP endpoint, which the routes to a peer and the replies to it share. Used under the engine's
 * lock.
 */
final class UcpEndpoint {
  // ucp_ep_params_t
  private static final long REMOTE_ADDRESS = 8;
  private static final long ERROR_CALLBACK = 24;
  private static final long ERROR_ARGUMENT = 32;
  private static final long HAS_ADDRESS_AND_ERROR_HANDLER = 0b101;

  // ucp_request_param_t
  private static final long MEMORY_HANDLE = 64;
  private static final int HAS_HOST_MEMORY = 1 << 6;
  private static final int HAS_MEMORY_HANDLE = 1 << 8;

  /** A lane for one-sided operations on a card, as ucp_ep_print_info shows it. */
  private static final Pattern CARD_LANE = Pattern.compile("lane\\[\\d+].*:[rd]c_\\w+/.* rma");

  private static final String CURE = "give both PEs a common transport and network";

  private final UcpWorker worker;
  private final Ucp ucp;
  private final long endpoint;
  private final MemorySegment failure;
  private boolean discarded;

  // The part of the peer's region that a card reaches.
  private long key;
  private long base;
  private long registered;

  /** Starts to connect, without waiting for the peer. UCX raises the flag if the link fails. */
  UcpEndpoint(UcpWorker worker, String address, MemorySegment failure) {
    this.worker = worker;
    this.ucp = worker.ucp;
    this.failure = failure;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment params = arena.allocate(Ucp.STRUCT_BYTES, Long.BYTES);
      params.set(JAVA_LONG, 0, HAS_ADDRESS_AND_ERROR_HANDLER);
      params.set(JAVA_LONG, REMOTE_ADDRESS, decode(arena, address));
      // Without a handler UCX aborts when a device reports an error. Its mode for handling failed
      // peers stays off, since that rules out shared memory.
      params.set(JAVA_LONG, ERROR_CALLBACK, UcxLibc.RAISE_FLAG);
      params.set(JAVA_LONG, ERROR_ARGUMENT, failure.address());
      MemorySegment out = arena.allocate(JAVA_LONG);
      ucp.check(
          Native.call(ucp.epCreate, worker.handle, params.address(), out.address()),
          "connect",
          CURE);
      endpoint = out.get(JAVA_LONG, 0);
    }
  }

  /** Learns where the peer's region is, and uses that if a card leads there. */
  void useRegion(RdmaAddress address) {
    if (key == 0
        && address.registered() > 0
        && CARD_LANE.matcher(UcxLibc.printed(this::print)).find()) {
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment out = arena.allocate(JAVA_LONG);
        ucp.check(
            Native.call(ucp.epRkeyUnpack, endpoint, decode(arena, address.key()), out.address()),
            "read the peer's key",
            CURE);
        key = out.get(JAVA_LONG, 0);
        base = address.base();
        registered = address.registered();
      }
    }
  }

  /**
   * Returns whether a card can perform an operation by itself. It never does atomics, which would
   * not exclude a processor's.
   */
  boolean isOneSided(RdmaOperation operation) {
    return switch (operation.kind) {
      case PUT, STORE, GET, PING -> operation.offset + operation.bytes <= registered;
      case ATOMIC, HELLO, FLUSH, WAKE -> false;
    };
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
      case PUT, STORE ->
          operation.oneSided ? transfer(ucp.put, operation) : request(operation, requestTag);
      case GET, PING ->
          operation.oneSided ? transfer(ucp.get, operation) : request(operation, requestTag);
      case ATOMIC, HELLO -> request(operation, requestTag);
      case FLUSH -> Native.call(ucp.epFlush, endpoint, plain);
      case WAKE -> Native.call(ucp.tagSend, endpoint, 0, 0, operation.operand, plain);
    };
  }

  /** Sends the reply that is in an operation's buffer, and returns the {@code ucs_status_ptr_t}. */
  long reply(RdmaOperation operation) {
    return send(operation, operation.buffer, operation.replyBytes(), operation.replyTag);
  }

  void destroyKey() {
    if (key != 0) {
      Native.call(ucp.rkeyDestroy, key);
    }
  }

  /** Only the reply is watched, since it shows that the request has left its buffer too. */
  private long request(RdmaOperation operation, long tag) {
    operation.replyTag = worker.nextReplyTag();
    RequestHeader.write(operation);
    long sent =
        send(operation, operation.message, RequestHeader.BYTES + operation.payloadBytes(), tag);
    if (sent != Ucp.OK && !Ucp.isRequest(sent)) {
      return sent;
    }
    worker.forget(sent);
    return worker.receive(operation.replyTag, operation.buffer, operation.replyBytes());
  }

  private long send(RdmaOperation operation, MemorySegment from, int bytes, long tag) {
    return Native.call(ucp.tagSend, endpoint, from.address(), bytes, tag, params(operation));
  }

  private long transfer(MemorySegment function, RdmaOperation operation) {
    return Native.call(
        function,
        endpoint,
        operation.buffer.address(),
        operation.bytes,
        base + operation.offset,
        key,
        params(operation),
        0);
  }

  private long params(RdmaOperation operation) {
    MemorySegment params = Words.exact(worker.params);
    params.set(JAVA_INT, 0, HAS_HOST_MEMORY | HAS_MEMORY_HANDLE);
    params.set(JAVA_LONG, MEMORY_HANDLE, operation.registration);
    return params.address();
  }

  private void print(long stream) {
    Native.call(ucp.epPrintInfo, endpoint, stream);
  }

  private static long decode(Arena arena, String base64) {
    return arena.allocateFrom(JAVA_BYTE, Base64.getDecoder().decode(base64)).address();
  }
}
