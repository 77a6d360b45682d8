package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jshmem.ShmemException;
import io.jshmem.spi.Region;
import io.jshmem.spi.WordBatch;
import io.jshmem.spi.support.Words;
import io.jshmem.spml.rdma.RdmaOperation.Kind;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Performs the peers' requests: the puts, gets and atomics that no card performs. UCX could emulate
 * those, but it aborts the process when its reply to a dead peer fails. Each step allocates what it
 * needs before it changes anything, so it can be retried after an error. Guarded by the engine's
 * lock.
 */
final class Responder {
  /**
   * A message that is stuck for this long is for a dead or paused peer, and is polled less often.
   */
  private static final long WATCH_NANOS = 1_000_000_000;

  /** The source of one route. It has its own queues, as it may die in the middle of a message. */
  private static final class Requester {
    final OperationQueue requests = new OperationQueue();
    final OperationQueue replies = new OperationQueue();
    @Nullable UcpEndpoint connection;
    boolean listed;
  }

  private final Region region;
  private final MemorySegment memory;
  private final UcpWorker worker;
  private final OperationPool pool;
  private final HeapRegistrations heap;
  private final Map<Long, Requester> requesters = new HashMap<>();
  private final List<Requester> busy = new ArrayList<>();
  private long workedAt;

  /** A message that UCX has handed over and that is not received yet, or 0. */
  private long message;

  Responder(Region region, UcpWorker worker, OperationPool pool, HeapRegistrations heap) {
    this.heap = heap;
    this.region = region;
    this.memory = region.memory();
    this.worker = worker;
    this.pool = pool;
  }

  /** Returns whether a message is partly received or partly sent. */
  boolean isBusy() {
    return !busy.isEmpty() && System.nanoTime() - workedAt < WATCH_NANOS;
  }

  /** Does what can be done now, and returns whether there was anything. */
  boolean advance() {
    boolean worked = false;
    try {
      while (message != 0 || (message = worker.probe()) != 0) {
        receive(worker.probedTag(), worker.probedLength());
        worked = true;
      }
    } finally {
      // This frees the buffers that a receive may have lacked.
      worked |= serveAll();
    }
    if (worked && !busy.isEmpty()) {
      workedAt = System.nanoTime();
    }
    return worked;
  }

  private boolean serveAll() {
    boolean worked = false;
    for (int i = busy.size() - 1; i >= 0; i--) {
      Requester requester = busy.get(i);
      worked |= serve(requester);
      if (requester.requests.peek() == null && requester.replies.peek() == null) {
        requester.listed = false;
        busy.set(i, busy.getLast());
        busy.removeLast();
      }
    }
    return worked;
  }

  private void receive(long tag, long length) {
    if ((tag & UcpTags.REQUEST) == 0
        || length < RequestHeader.BYTES
        || length > RequestHeader.BYTES + OperationPool.CHUNK) {
      worker.freeRequest(worker.receiveProbed(message, MemorySegment.NULL));
      message = 0;
      region.wake(tag == UcpTags.FORCED_WAKE);
      return;
    }
    Requester requester = requesters.computeIfAbsent(tag, _ -> new Requester());
    if (!requester.listed) {
      busy.add(requester);
      requester.listed = true;
    }
    RdmaOperation request =
        pool.take(Kind.PUT, 0, Math.max(Long.BYTES, (int) length - RequestHeader.BYTES));
    request.request = worker.receiveProbed(message, request.message);
    message = 0;
    requester.requests.addLast(request);
  }

  private boolean serve(Requester requester) {
    boolean worked = false;
    for (RdmaOperation request = requester.requests.peek();
        request != null && worker.hasEnded(request);
        request = requester.requests.peek()) {
      RdmaOperation reply = request.request == Ucp.UCS_OK ? perform(requester, request) : null;
      requester.requests.poll();
      UcpEndpoint connection = requester.connection;
      if (reply != request) {
        pool.release(request);
      }
      if (reply != null && connection != null && !connection.hasFailed()) {
        reply.request = connection.reply(reply);
        requester.replies.addLast(reply);
      } else if (reply != null) {
        pool.release(reply);
      }
      worked = true;
    }
    for (RdmaOperation reply = requester.replies.peek();
        reply != null && worker.hasEnded(reply);
        reply = requester.replies.peek()) {
      requester.replies.poll();
      pool.release(reply);
      worked = true;
    }
    return worked;
  }

  /** Returns the operation whose buffer holds the reply, or null if the request is refused. */
  private @Nullable RdmaOperation perform(Requester requester, RdmaOperation request) {
    RdmaOperation reply = request;
    try {
      RequestHeader.read(request.message, request);
      if (request.kind == Kind.GET && request.bytes > request.buffer.byteSize()) {
        reply = pool.take(Kind.GET, request.offset, request.bytes);
        reply.replyTag = request.replyTag;
      }
      apply(requester, reply);
      // The reply promises that all PEs see the write.
      VarHandle.fullFence();
      return reply;
    } catch (IndexOutOfBoundsException | IllegalArgumentException _) {
      // No PE of this version sends such a request. It gets no reply, so its route times out.
      if (reply != request) {
        pool.release(reply);
      }
      return null;
    }
  }

  private void apply(Requester requester, RdmaOperation request) {
    MemorySegment buffer = request.buffer;
    long offset = request.offset;
    int bytes = request.bytes;
    switch (request.kind) {
      case HELLO ->
          connectBack(requester, new String(buffer.asSlice(0, bytes).toArray(JAVA_BYTE), US_ASCII));
      case PUT -> MemorySegment.copy(buffer, 0, memory, offset, bytes);
      case STORE -> Words.store(memory, offset, bytes, request.operand);
      case GET -> {
        if (bytes == Long.BYTES && offset % Long.BYTES == 0) {
          Words.store(buffer, 0, bytes, Words.load(memory, offset, bytes));
        } else {
          MemorySegment.copy(memory, offset, buffer, 0, bytes);
        }
      }
      case ATOMIC ->
          Words.store(
              buffer,
              0,
              bytes,
              Words.atomic(
                  memory, request.atomic, offset, bytes, request.operand, request.expected));
      case WRITES -> Words.write(memory, request.batch());
      case LOADS ->
          Words.read(
              memory,
              new WordBatch(MemorySegment.ofArray(buffer.asSlice(0, bytes).toArray(JAVA_BYTE))),
              buffer);
      case PING, KEY, FLUSH, WAKE -> {}
    }
    if (request.kind == Kind.PUT || request.kind == Kind.STORE || request.kind == Kind.GET) {
      // Nothing else tells of a named object. The peer finds the key when it next looks.
      heap.register(offset, bytes);
    }
  }

  private void connectBack(Requester requester, String address) {
    try {
      requester.connection = worker.connect(address);
    } catch (ShmemException _) {
      // The peer has died since. If not, its route times out and takes another transport.
    }
  }
}
