package io.jshmem.spml.rdma;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.spi.Endpoint;
import io.jshmem.spml.rdma.Operation.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The operations on one route, which start and retire in the order of their numbers. Used under the
 * engine's lock, except where a method says otherwise.
 *
 * <p>A fence holds the next write back until a flush has shown the earlier ones complete.
 * ucp_worker_fence will not do: old versions let an emulated atomic overtake a put on another lane,
 * and new ones block inside UCX for as long as any peer is silent.
 */
final class Pipeline {
  private static final int MOST_OPERATIONS = 512;
  private static final long MOST_BYTES = 8L * OperationPool.CHUNK;
  private static final long PING_NANOS = 500_000_000;

  /** What is left of a pipeline that was given up. */
  record Remains(List<Operation> operations, boolean hasUnflushedPuts) {}

  private final Engine engine;
  private final int pe;
  private final Address address;
  private final ArrayDeque<Operation> held = new ArrayDeque<>(0);
  private final ArrayDeque<Operation> flying = new ArrayDeque<>(0);
  private final WakeRequests wakes = new WakeRequests();
  private @Nullable Connection connection;
  private long bytes;

  // Numbers of operations. All up to "retired" are complete, a put only as far as its buffer goes.
  private long submitted;
  private long retired;
  private long lastPut;
  private long lastStartedPut;
  private long lastFlush;
  private long lastRetiredFlush;
  private long lastAtomic;
  private long lastGet;
  private long lastWake;

  private long retiredAtLastLook;
  private long silentNanos;
  private long pingedAt;
  private @Nullable RuntimeException undelivered;
  private String fault = "";

  private volatile Endpoint.Health health = Endpoint.Health.UNKNOWN;
  private volatile boolean fenced;
  private volatile boolean complete = true;

  /** Whether the engine has it among those that it advances. */
  boolean listed;

  Pipeline(Engine engine, int pe, Address address) {
    this.engine = engine;
    this.pe = pe;
    this.address = address;
  }

  /** Needs no lock. */
  Endpoint.Health health() {
    return health;
  }

  boolean isBroken() {
    return health == Endpoint.Health.BROKEN;
  }

  String fault() {
    return fault;
  }

  /** Returns whether a quiet would have nothing to do. Needs no lock. */
  boolean isComplete() {
    return complete;
  }

  /**
   * Needs no lock: whichever write takes the mark up waits for all writes before it, and holds up
   * all after it.
   */
  void fence() {
    if (!complete) {
      fenced = true;
    }
  }

  /** Connects on first use, and returns whether another operation may be submitted now. */
  boolean admits() {
    connect();
    return !isBroken()
        && submitted - retired < MOST_OPERATIONS
        && bytes < MOST_BYTES
        && engine.hasRoom();
  }

  boolean isOneSided() {
    return requireNonNull(connection).isOneSided();
  }

  boolean hasRetired(long number) {
    return retired >= number;
  }

  /** Takes an operation of the program, and starts it if nothing holds it back. */
  void submit(Operation operation) {
    if (complete) {
      complete = false;
    }
    if (operation.kind != Kind.GET && fenced) {
      fenced = false;
      operation.gate = settleWrites();
    }
    append(operation);
    switch (operation.kind) {
      case PUT, STORE -> lastPut = submitted;
      case GET -> lastGet = submitted;
      default -> lastAtomic = submitted;
    }
    proceed();
  }

  /** Returns the number whose retirement shows that all operations so far are complete. */
  long settle() {
    long number = Math.max(settleWrites(), lastGet);
    proceed();
    return number;
  }

  /** Throws, once, what kept the outcome of a non-blocking call from its destination. */
  void requireDelivered() {
    RuntimeException failure = undelivered;
    if (failure != null) {
      undelivered = null;
      throw failure;
    }
  }

  void wake(boolean insist) {
    connect();
    wakes.add(settleWrites(), insist);
    proceed();
  }

  /** Asks the peer for a sign of life, unless something is under way or that was done lately. */
  void probe() {
    connect();
    if (!isBroken() && retired == submitted && System.nanoTime() - pingedAt > PING_NANOS) {
      ping();
    }
    proceed();
  }

  /** Retires and starts what it can. Returns whether there was anything. */
  boolean advance() {
    long before = retired;
    boolean started = false;
    retire();
    while (startNext()) {
      started = true;
      retire();
    }
    if (retired != before) {
      if (!complete && undelivered == null && retired >= lastNeeded()) {
        complete = true;
      }
      engine.announce();
    }
    if (retired < submitted && connection != null && connection.hasFailed()) {
      fail("UCX reports that the link has failed");
    }
    return started || retired != before;
  }

  /**
   * Does what no call asks for: flushes puts, so that their fate does not stay unknown, and notices
   * silence.
   */
  void tend(long elapsedNanos) {
    if (retired >= lastFlush && !isBroken()) {
      settleWrites();
      advance();
    }
    if (retired != retiredAtLastLook || retired == submitted) {
      retiredAtLastLook = retired;
      silentNanos = 0;
      return;
    }
    silentNanos += elapsedNanos;
    if (silentNanos > engine.timeout.toNanos()) {
      fail("no answer came for " + engine.timeout.toMillis() + " ms, the spml.rdma.timeout");
    }
  }

  /** Returns whether anything is under way that may still end well. */
  boolean isBusy() {
    return !isBroken() && (retired < submitted || lastPut > lastFlush || wakes.isPending());
  }

  /**
   * Stops for good, and returns what was not complete. Those operations never return to the pool,
   * since UCX may yet use their buffers.
   */
  Remains giveUp() {
    retire();
    health = Endpoint.Health.BROKEN;
    complete = false;
    for (Operation operation : flying) {
      if (Ucp.isRequest(operation.request)) {
        engine.worker.free(operation.request);
      }
    }
    List<Operation> operations = new ArrayList<>(flying);
    operations.addAll(held);
    if (wakes.isPending()) {
      operations.add(wakeOperation(wakes.take(Long.MAX_VALUE)));
    }
    flying.clear();
    held.clear();
    charge(-bytes);
    return new Remains(operations, lastStartedPut > lastRetiredFlush);
  }

  private void connect() {
    if (connection == null && !isBroken()) {
      try {
        connection = engine.worker.connect(address);
        ping();
        proceed();
      } catch (ShmemException e) {
        fail(String.valueOf(e.getMessage()));
      }
    }
  }

  private void ping() {
    pingedAt = System.nanoTime();
    append(engine.pool.take(Kind.PING, 0, Long.BYTES));
  }

  private void proceed() {
    advance();
    if (isBusy()) {
      engine.enlist(this);
    }
  }

  private long settleWrites() {
    if (lastPut > lastFlush) {
      append(engine.pool.take(Kind.FLUSH, 0, 0));
      lastFlush = submitted;
    }
    return Math.max(lastFlush, lastAtomic);
  }

  private long lastNeeded() {
    return lastPut > lastFlush
        ? Long.MAX_VALUE
        : Math.max(lastFlush, Math.max(lastAtomic, lastGet));
  }

  private void append(Operation operation) {
    operation.number = ++submitted;
    held.addLast(operation);
    charge(operation.buffer.byteSize());
  }

  private void charge(long more) {
    bytes += more;
    engine.charge(more);
  }

  private Operation wakeOperation(boolean insist) {
    Operation wake = engine.pool.take(Kind.WAKE, 0, 0);
    wake.operand = insist ? Worker.INSISTENT_WAKE_TAG : Worker.WAKE_TAG;
    return wake;
  }

  private boolean startNext() {
    if (isBroken()) {
      return false;
    }
    if (retired >= lastWake && wakes.isDue(retired)) {
      append(wakeOperation(wakes.take(retired)));
      lastWake = submitted;
    }
    Operation next = held.peekFirst();
    Connection link = connection;
    // Only the first ping goes to a peer that has not answered, so that if it never does, all else
    // is known to be undone and can take another route.
    if (next == null
        || link == null
        || retired < next.gate
        || (retired == 0 && next.kind != Kind.PING)
        || link.hasFailed()) {
      return false;
    }
    flying.addLast(held.removeFirst());
    next.started = true;
    if (next.kind == Kind.PUT || next.kind == Kind.STORE) {
      lastStartedPut = next.number;
    }
    next.request = link.start(next);
    return true;
  }

  private void retire() {
    while (!flying.isEmpty() && hasSucceeded(flying.getFirst())) {
      Operation operation = flying.removeFirst();
      retired = operation.number;
      charge(-operation.buffer.byteSize());
      if (operation.kind == Kind.FLUSH) {
        lastRetiredFlush = retired;
      } else if (operation.kind == Kind.PING && !isBroken()) {
        health = Endpoint.Health.WELL;
      }
      if (!operation.awaited) {
        deliver(operation);
      }
    }
  }

  private boolean hasSucceeded(Operation operation) {
    if (Ucp.isRequest(operation.request)) {
      int status = engine.worker.status(operation.request);
      if (status == Ucp.IN_PROGRESS) {
        return false;
      }
      engine.worker.free(operation.request);
      operation.request = status;
    }
    if (operation.request != Ucp.OK) {
      fail("UCX reports: " + engine.worker.ucp.describe((int) operation.request));
    }
    return operation.request == Ucp.OK;
  }

  private void deliver(Operation operation) {
    try {
      operation.deliver();
    } catch (RuntimeException e) {
      // The program closed the destination's arena too early. That is no fault of this thread.
      undelivered = e;
    }
    engine.pool.release(operation);
  }

  private void fail(String cause) {
    if (!isBroken()) {
      fault = cause;
      health = Endpoint.Health.BROKEN;
      if (connection != null) {
        connection.markFailed();
      }
      engine.reportTrouble(pe, cause);
    }
  }
}
