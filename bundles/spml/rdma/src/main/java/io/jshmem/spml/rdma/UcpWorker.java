package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A UCP worker and its connections. One thread at a time, except where a method says otherwise. */
final class UcpWorker implements AutoCloseable {
  // ucp_worker_params_t
  private static final long THREAD_MODE = 8;
  private static final long HAS_THREAD_MODE = 1;
  private static final int SERIALIZED = 1;

  // ucp_tag_recv_info_t
  private static final long SENDER_TAG = 0;
  private static final long LENGTH = 8;

  final Ucp ucp;
  final long handle;

  /** A {@code ucp_request_param_t} that sets nothing. */
  final MemorySegment plainParams;

  /** A {@code ucp_request_param_t} to be filled for each call, which UCX does not keep. */
  final MemorySegment params;

  private final Arena arena;
  private final MemorySegment tagInfo;
  private final MemorySegment pollfd;
  private final Map<String, UcpEndpoint> current = new HashMap<>();
  private final List<UcpEndpoint> connections = new ArrayList<>();
  private @Nullable String address;
  private long replies;

  /** Creates one, whose arena must outlive it. */
  UcpWorker(UcpContext context, Arena arena) {
    this.ucp = context.ucp;
    this.arena = arena;
    plainParams = arena.allocate(Ucp.STRUCT_BYTES, Long.BYTES);
    params = arena.allocate(Ucp.STRUCT_BYTES, Long.BYTES);
    tagInfo = arena.allocate(Ucp.STRUCT_BYTES, Long.BYTES);
    MemorySegment settings = arena.allocate(Ucp.STRUCT_BYTES, Long.BYTES);
    settings.set(JAVA_LONG, 0, HAS_THREAD_MODE);
    settings.set(JAVA_INT, THREAD_MODE, SERIALIZED);
    MemorySegment out = arena.allocate(JAVA_LONG);
    ucp.check(
        Native.call(ucp.workerCreate, context.handle, settings.address(), out.address()),
        "open its devices",
        "raise ulimit -l and -n, or name working ones in spml.rdma.devices");
    handle = out.get(JAVA_LONG, 0);
    long status = Native.call(ucp.workerGetEfd, handle, out.address());
    if ((byte) status != Ucp.OK) {
      close();
    }
    ucp.check(status, "offer a way to sleep", "choose others in spml.rdma.transports");
    pollfd = UcxLibc.pollfd(arena, out.get(JAVA_INT, 0));
  }

  /** Returns its address in Base64. */
  String address() {
    if (address == null) {
      address = Base64.getEncoder().encodeToString(packAddress());
    }
    return address;
  }

  /**
   * Returns the connection to an address. Routes share it, because UCX keeps an endpoint that a
   * peer has answered on for as long as the worker, even if it is closed.
   */
  UcpEndpoint connect(String peer) {
    UcpEndpoint connection = current.get(peer);
    if (connection == null || !connection.isShareable()) {
      connection = new UcpEndpoint(this, peer, arena.allocate(JAVA_LONG));
      connections.add(connection);
      current.put(peer, connection);
    }
    return connection;
  }

  /** Takes in messages and completes requests. Returns whether there was anything to do. */
  boolean progress() {
    return (int) Native.call(ucp.workerProgress, handle) != 0;
  }

  /** Takes the next message that is no reply out of UCX's queue, or returns 0. */
  long probe() {
    return Native.call(ucp.tagProbe, handle, 0, UcpTags.REPLY, 1, tagInfo.address());
  }

  long probedTag() {
    return tagInfo.get(JAVA_LONG, SENDER_TAG);
  }

  long probedLength() {
    return tagInfo.get(JAVA_LONG, LENGTH);
  }

  /** Starts to receive what {@link #probe} gave, and returns the {@code ucs_status_ptr_t}. */
  long receiveProbed(long message, MemorySegment into) {
    return Native.call(
        ucp.tagMsgRecv, handle, into.address(), into.byteSize(), message, plainParams.address());
  }

  long nextReplyTag() {
    return UcpTags.REPLY | ++replies;
  }

  /** Posts a receive for just this tag, and returns the {@code ucs_status_ptr_t}. */
  long receive(long tag, MemorySegment into, int bytes) {
    return Native.call(
        ucp.tagRecv, handle, into.address(), bytes, tag, -1, plainParams.address(), 0);
  }

  /** Returns whether UCX is through with an operation, whose request is then its status. */
  boolean hasEnded(RdmaOperation operation) {
    long request = operation.request;
    if (Ucp.isRequest(request)) {
      int status = (byte) Native.call(ucp.requestCheckStatus, request);
      if (status == Ucp.IN_PROGRESS) {
        return false;
      }
      operation.request = status;
      forget(request);
    }
    return true;
  }

  /** Gives a {@code ucs_status_ptr_t} back if it is a request. One that is in progress goes on. */
  void forget(long result) {
    if (Ucp.isRequest(result)) {
      Native.call(ucp.requestFree, result);
    }
  }

  /** Makes the next event end a {@link #sleep}. Returns false if one has come already. */
  boolean arm() {
    return (byte) Native.call(ucp.workerArm, handle) == Ucp.OK;
  }

  /** Sleeps until an event or a {@link #signal}. Other threads may use the worker meanwhile. */
  void sleep(int millis) {
    UcxLibc.poll(pollfd, millis);
  }

  void signal() {
    Native.call(ucp.workerSignal, handle);
  }

  /** Destroys it with its endpoints, and waits for no peer. */
  @Override
  public void close() {
    connections.forEach(UcpEndpoint::destroyKey);
    Native.call(ucp.workerDestroy, handle);
  }

  private byte[] packAddress() {
    MemorySegment out = arena.allocate(JAVA_LONG, 2);
    ucp.check(
        Native.call(ucp.workerGetAddress, handle, out.address(), out.address() + 8),
        "pack its address",
        "name fewer devices in spml.rdma.devices");
    long packed = out.get(JAVA_LONG, 0);
    byte[] bytes = Native.view(packed, out.get(JAVA_LONG, 8)).toArray(JAVA_BYTE);
    Native.call(ucp.workerReleaseAddress, handle, packed);
    return bytes;
  }
}
