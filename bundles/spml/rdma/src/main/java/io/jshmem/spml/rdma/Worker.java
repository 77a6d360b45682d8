package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.spi.Region;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A UCP worker and its connections. One thread at a time, except where a method says otherwise. */
final class Worker implements AutoCloseable {
  // The only messages are empty ones, whose tag says how to wake the PE.
  static final long WAKE_TAG = 0;
  static final long INSISTENT_WAKE_TAG = 1;

  // ucp_worker_params_t
  private static final long THREAD_MODE = 8;
  private static final long HAS_THREAD_MODE = 1;
  private static final int SERIALIZED = 1;

  final Ucp ucp;
  final long handle;

  /** A {@code ucp_request_param_t} that sets nothing. */
  final MemorySegment plainParams;

  /** A {@code ucp_request_param_t} to be filled for each call, which UCX does not keep. */
  final MemorySegment params;

  private final Arena arena;
  private final MemorySegment tagInfo;
  private final MemorySegment pollfd;
  private final Map<String, Connection> current = new HashMap<>();
  private final List<Connection> connections = new ArrayList<>();

  /** Creates one, whose arena must outlive it. */
  Worker(UcpContext context, Arena arena) {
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
    pollfd = Libc.pollfd(arena, out.get(JAVA_INT, 0));
  }

  byte[] address() {
    MemorySegment out = arena.allocate(JAVA_LONG, 2);
    ucp.check(
        Native.call(ucp.workerGetAddress, handle, out.address(), out.address() + 8),
        "pack its address",
        "name fewer devices in spml.rdma.devices");
    long packed = out.get(JAVA_LONG, 0);
    byte[] address = Native.view(packed, out.get(JAVA_LONG, 8)).toArray(JAVA_BYTE);
    Native.call(ucp.workerReleaseAddress, handle, packed);
    return address;
  }

  /**
   * Returns the connection to an address. Routes share it, because UCX keeps an endpoint that a
   * peer has answered on for as long as the worker, even if it is closed.
   */
  Connection connect(Address address) {
    Connection connection = current.get(address.worker());
    if (connection == null || connection.hasFailed()) {
      connection = new Connection(this, address, arena.allocate(JAVA_LONG));
      connections.add(connection);
      current.put(address.worker(), connection);
    }
    return connection;
  }

  /** Serves peers and completes requests. Returns whether there was anything to do. */
  boolean progress(Region region) {
    boolean worked = (int) Native.call(ucp.workerProgress, handle) != 0;
    for (long message = takeMessage(); message != 0; message = takeMessage()) {
      long result = Native.call(ucp.tagMsgRecv, handle, 0, 0, message, plainParams.address());
      if (Ucp.isRequest(result)) {
        free(result);
      }
      region.wake(tagInfo.get(JAVA_LONG, 0) == INSISTENT_WAKE_TAG);
      worked = true;
    }
    return worked;
  }

  int status(long request) {
    return (byte) Native.call(ucp.requestCheckStatus, request);
  }

  /** Gives a request back. One that is in progress goes on. */
  void free(long request) {
    Native.call(ucp.requestFree, request);
  }

  /** Makes the next event end a {@link #sleep}. Returns false if one has come already. */
  boolean arm() {
    return (byte) Native.call(ucp.workerArm, handle) == Ucp.OK;
  }

  /** Sleeps until an event or a {@link #signal}. Other threads may use the worker meanwhile. */
  void sleep(int millis) {
    Libc.poll(pollfd, millis);
  }

  void signal() {
    Native.call(ucp.workerSignal, handle);
  }

  /** Destroys it with its endpoints, and waits for no peer. */
  @Override
  public void close() {
    connections.forEach(Connection::destroyKey);
    Native.call(ucp.workerDestroy, handle);
  }

  /** Matches any tag, and removes the message from UCX's queue. */
  private long takeMessage() {
    return Native.call(ucp.tagProbe, handle, 0, 0, 1, tagInfo.address());
  }
}
