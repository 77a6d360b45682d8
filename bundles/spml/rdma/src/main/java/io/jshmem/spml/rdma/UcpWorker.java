package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.spml.rdma.UcpStructs.RequestParams;
import io.jshmem.spml.rdma.UcpStructs.TagInfo;
import io.jshmem.spml.rdma.UcpStructs.WorkerParams;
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
  final Ucp ucp;
  final long handle;

  /** A {@code ucp_request_param_t} that sets nothing. */
  final MemorySegment plainParams;

  /**
   * A {@code ucp_request_param_t} for registered buffers. UCX does not keep it, so it is reused.
   */
  final MemorySegment params;

  final MemorySegment atomicParams;
  final boolean hasAtomics;

  private final Arena arena;
  private final MemorySegment tagInfo;
  private final MemorySegment pollfd;
  private final Map<String, UcpEndpoint> current = new HashMap<>();
  private final List<UcpEndpoint> connections = new ArrayList<>();
  private @Nullable String address;
  private long replies;

  /** Creates a worker. The arena must outlive it. */
  UcpWorker(UcpContext context, Arena arena) {
    this.ucp = context.ucp;
    this.arena = arena;
    plainParams = UcpStructs.allocate(arena);
    params = RequestParams.forRegisteredMemory(arena);
    atomicParams = UcpStructs.allocate(arena);
    hasAtomics = context.hasAtomics;
    tagInfo = UcpStructs.allocate(arena);
    MemorySegment settings = WorkerParams.serialized(arena);
    MemorySegment out = arena.allocate(JAVA_LONG);
    ucp.check(
        ucp.workerCreate(context.handle, settings.address(), out.address()),
        "open its devices",
        "raise ulimit -l and -n, or name working ones in spml.rdma.devices");
    handle = out.get(JAVA_LONG, 0);
    byte status = ucp.workerGetEfd(handle, out.address());
    if (status != Ucp.UCS_OK) {
      close();
    }
    ucp.check(status, "offer a way to sleep", "choose others in spml.rdma.transports");
    pollfd = UcxLibc.pollfd(arena, out.get(JAVA_INT, 0));
  }

  /** Returns its address in Base64. */
  String address() {
    if (address == null) {
      address = packAddress();
    }
    return address;
  }

  /**
   * Returns the endpoint for a peer's address. Routes share it, because once a peer has answered on
   * an endpoint, UCX keeps that for as long as the worker, even if it is closed.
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

  /** Returns whether an operation is one-sided wherever there is a key for it. */
  boolean cardPerforms(RdmaOperation.Kind kind) {
    return switch (kind) {
      case PUT, STORE, GET, PING, KEY -> true;
      case ATOMIC -> hasAtomics;
      case WRITES, LOADS, HELLO, FLUSH, WAKE -> false;
    };
  }

  /** Takes in messages and completes requests. Returns whether there was anything to do. */
  boolean progress() {
    return ucp.workerProgress(handle) != 0;
  }

  /** Takes the next request or wake out of UCX's queue, or returns 0 if there is none. */
  long probe() {
    return ucp.tagProbe(handle, 0, UcpTags.REPLY, 1, tagInfo.address());
  }

  long probedTag() {
    return TagInfo.tag(tagInfo);
  }

  long probedLength() {
    return TagInfo.length(tagInfo);
  }

  /** Starts to receive what {@link #probe} gave, and returns the {@code ucs_status_ptr_t}. */
  long receiveProbed(long message, MemorySegment into) {
    return ucp.tagMsgRecv(handle, into.address(), into.byteSize(), message, plainParams.address());
  }

  long nextReplyTag() {
    return UcpTags.REPLY | ++replies;
  }

  /** Posts a receive for just this tag, and returns the {@code ucs_status_ptr_t}. */
  long receive(long tag, MemorySegment into, int bytes) {
    return ucp.tagRecv(handle, into.address(), bytes, tag, -1, plainParams.address());
  }

  /** Returns whether UCX has finished an operation. If so, its {@code request} holds the status. */
  boolean hasEnded(RdmaOperation operation) {
    long request = operation.request;
    if (Ucp.isRequest(request)) {
      int status = ucp.requestCheckStatus(request);
      if (status == Ucp.UCS_INPROGRESS) {
        return false;
      }
      operation.request = status;
      freeRequest(request);
    }
    return true;
  }

  /** Frees a {@code ucs_status_ptr_t} if it is a request. A request in progress still completes. */
  void freeRequest(long result) {
    if (Ucp.isRequest(result)) {
      ucp.requestFree(result);
    }
  }

  /** Makes the next event end a {@link #sleep}. Returns false if one has come already. */
  boolean arm() {
    return ucp.workerArm(handle) == Ucp.UCS_OK;
  }

  /** Sleeps until an event or a {@link #signal}. Other threads may use the worker meanwhile. */
  void sleep(int millis) {
    UcxLibc.poll(pollfd, millis);
  }

  void signal() {
    ucp.workerSignal(handle);
  }

  /** Destroys the worker and its endpoints, without waiting for any peer. */
  @Override
  public void close() {
    connections.forEach(UcpEndpoint::destroyKeys);
    ucp.workerDestroy(handle);
  }

  private String packAddress() {
    MemorySegment buffer = arena.allocate(JAVA_LONG);
    MemorySegment size = arena.allocate(JAVA_LONG);
    ucp.check(
        ucp.workerGetAddress(handle, buffer.address(), size.address()),
        "pack its address",
        "name fewer devices in spml.rdma.devices");
    long packed = buffer.get(JAVA_LONG, 0);
    byte[] bytes = CFunction.view(packed, size.get(JAVA_LONG, 0)).toArray(JAVA_BYTE);
    ucp.workerReleaseAddress(handle, packed);
    return Base64.getEncoder().encodeToString(bytes);
  }
}
