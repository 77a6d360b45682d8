package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Words;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Base64;
import java.util.regex.Pattern;

/** A UCP endpoint with the key to its peer's region. Used under the engine's lock. */
final class Connection {
  // ucp_ep_params_t
  private static final long REMOTE_ADDRESS = 8;
  private static final long ERROR_CALLBACK = 24;
  private static final long ERROR_ARGUMENT = 32;
  private static final long HAS_ADDRESS_AND_ERROR_HANDLER = 0b101;

  // ucp_request_param_t
  private static final long DATATYPE = 24;
  private static final long REPLY_BUFFER = 40;
  private static final long MEMORY_HANDLE = 64;
  private static final int HAS_DATATYPE = 1 << 3;
  private static final int HAS_REPLY_BUFFER = 1 << 5;
  private static final int HAS_HOST_MEMORY = 1 << 6;
  private static final int HAS_MEMORY_HANDLE = 1 << 8;
  private static final int CONTIGUOUS_SHIFT = 3;

  /**
   * A lane for one-sided operations on a device, as ucp_ep_print_info shows it: by a line for its
   * puts. UCX prints that up to 1.15; later ones leave it unknown, which is safe.
   */
  private static final Pattern DEVICE_LANE =
      Pattern.compile("lane\\[(\\d+)].*:[rd]c_\\w+/(?s:.*) put\\[\\1]");

  private final Worker worker;
  private final Ucp ucp;
  private final long endpoint;
  private final long key;
  private final long base;
  private final MemorySegment failure;
  private final boolean oneSided;

  /** Starts to connect, without waiting for the peer. UCX raises the flag if the link fails. */
  Connection(Worker worker, Address address, MemorySegment failure) {
    this.worker = worker;
    this.ucp = worker.ucp;
    this.base = address.base();
    this.failure = failure;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment params = arena.allocate(Ucp.STRUCT_BYTES, Long.BYTES);
      params.set(JAVA_LONG, 0, HAS_ADDRESS_AND_ERROR_HANDLER);
      params.set(JAVA_LONG, REMOTE_ADDRESS, decode(arena, address.worker()));
      // Without a handler UCX aborts when a device reports an error. Its mode for handling failed
      // peers stays off, since that rules out shared memory and, in some versions, atomics.
      params.set(JAVA_LONG, ERROR_CALLBACK, Libc.RAISE_FLAG);
      params.set(JAVA_LONG, ERROR_ARGUMENT, failure.address());
      MemorySegment out = arena.allocate(JAVA_LONG);
      String cure = "give both PEs a common transport and network";
      ucp.check(
          Native.call(ucp.epCreate, worker.handle, params.address(), out.address()),
          "connect",
          cure);
      endpoint = out.get(JAVA_LONG, 0);
      ucp.check(
          Native.call(ucp.epRkeyUnpack, endpoint, decode(arena, address.key()), out.address()),
          "read the peer's key",
          cure);
      key = out.get(JAVA_LONG, 0);
    }
    oneSided = DEVICE_LANE.matcher(Libc.printed(this::print)).find();
  }

  /** Returns whether a device writes the peer's memory. If not, UCX emulates that with memcpy. */
  boolean isOneSided() {
    return oneSided;
  }

  boolean hasFailed() {
    return Words.load(failure, 0, Long.BYTES) != 0;
  }

  /** Keeps later routes from sharing this connection. */
  void markFailed() {
    Words.store(failure, 0, Long.BYTES, 1);
  }

  /** Hands an operation to UCX, and returns the {@code ucs_status_ptr_t}. */
  long start(Operation operation) {
    long plain = worker.plainParams.address();
    return switch (operation.kind) {
      case PUT, STORE -> transfer(ucp.put, operation);
      case GET, PING -> transfer(ucp.get, operation);
      case ATOMIC, ATOMIC_STORE -> atomic(operation);
      case FLUSH -> Native.call(ucp.epFlush, endpoint, plain);
      case WAKE -> Native.call(ucp.tagSend, endpoint, 0, 0, operation.operand, plain);
    };
  }

  void destroyKey() {
    Native.call(ucp.rkeyDestroy, key);
  }

  private long transfer(MemorySegment function, Operation operation) {
    MemorySegment params = Words.exact(worker.params);
    params.set(JAVA_INT, 0, HAS_HOST_MEMORY | HAS_MEMORY_HANDLE);
    params.set(JAVA_LONG, MEMORY_HANDLE, operation.registration);
    return Native.call(
        function,
        endpoint,
        operation.buffer.address(),
        operation.bytes,
        base + operation.offset,
        key,
        params.address(),
        0);
  }

  /** Every atomic fetches, as the answer also proves that it is complete and spares a flush. */
  private long atomic(Operation operation) {
    MemorySegment buffer = operation.buffer;
    // A compare-and-swap takes the expected value as its operand, and the new one in the reply.
    boolean compares = operation.atomic == AtomicOperation.COMPARE_SWAP;
    Words.store(buffer, 0, operation.bytes, operation.operand);
    Words.store(
        buffer, Long.BYTES, operation.bytes, compares ? operation.expected : operation.operand);
    MemorySegment params = Words.exact(worker.params);
    params.set(JAVA_INT, 0, HAS_HOST_MEMORY | HAS_DATATYPE | HAS_REPLY_BUFFER);
    params.set(JAVA_LONG, DATATYPE, (long) operation.bytes << CONTIGUOUS_SHIFT);
    params.set(JAVA_LONG, REPLY_BUFFER, buffer.address());
    return Native.call(
        ucp.atomicOp,
        endpoint,
        opcode(operation.atomic),
        buffer.address() + Long.BYTES,
        1,
        base + operation.offset,
        key,
        params.address());
  }

  private void print(long stream) {
    Native.call(ucp.epPrintInfo, endpoint, stream);
  }

  /** Returns the {@code ucp_atomic_op_t}. A fetch adds its operand, which is zero. */
  private static int opcode(AtomicOperation operation) {
    return switch (operation) {
      case ADD, FETCH -> 0;
      case SWAP -> 1;
      case COMPARE_SWAP -> 2;
      case AND -> 3;
      case OR -> 4;
      case XOR -> 5;
    };
  }

  private static long decode(Arena arena, String base64) {
    return arena.allocateFrom(JAVA_BYTE, Base64.getDecoder().decode(base64)).address();
  }
}
