package io.jshmem.spml.rdma;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.support.Words;
import io.jshmem.spml.rdma.RdmaOperation.Kind;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The operations on one route, which start and retire in the order of their numbers. Used under the
 * engine's lock, except where a method says otherwise.
 *
 * <p>A fence holds the next write back until a flush has shown the earlier ones complete.
 * ucp_worker_fence will not do: old versions let a message overtake a put on another lane, and new
 * ones block inside UCX for as long as any peer is silent.
 */
final class RdmaPipeline {
  private static final int MOST_OPERATIONS = 512;
  private static final long MOST_BYTES = 8L * OperationPool.CHUNK;
  private static final long PING_NANOS = 500_000_000;

  /** What is left of a pipeline that was given up. */
  record Remains(List<RdmaOperation> operations, boolean hasUnflushedPuts) {}

  final int pe;
  private final RdmaEngine engine;
  private final RdmaAddress address;
  private final long requestTag =
      UcpTags.REQUEST | ThreadLocalRandom.current().nextLong(UcpTags.REQUEST);
  private final OperationQueue held = new OperationQueue();
  private final OperationQueue flying = new OperationQueue();
  private final WakeRequests wakes = new WakeRequests();
  private @Nullable UcpEndpoint connection;
  private long bytes;

  // Numbers of operations. All up to "retired" are complete, a one-sided put only as far as its
  // buffer goes.
  private long submitted;
  private long retired;
  private long lastPut;
  private long lastStartedPut;
  private long lastFlush;
  private long lastRetiredFlush;
  private long lastRequest;
  private long lastGet;
  private long lastWake;

  private long retiredAtLastLook;
  private long silentNanos;
  private long pingedAt;
  private @Nullable Throwable undelivered;
  private @Nullable Thread undeliveredAsker;
  private String fault = "";

  private volatile Endpoint.Health health = Endpoint.Health.UNKNOWN;
  private volatile boolean fenced;
  private volatile boolean complete = true;

  /** Whether the engine has it among those that it advances. */
  boolean listed;

  /** Whether it has broken, and the runtime has yet to learn that. */
  boolean unreported;

  RdmaPipeline(RdmaEngine engine, int pe, RdmaAddress address) {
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

  boolean hasRetired(long number) {
    return retired >= number;
  }

  /** Takes an operation of the program, and starts it if nothing holds it back. */
  void submit(RdmaOperation operation) {
    engine.enlist(this);
    if (complete) {
      complete = false;
    }
    if (operation.kind != Kind.GET && fenced) {
      operation.gate = settleWrites();
      fenced = false;
    }
    append(operation);
    if (operation.kind == Kind.GET) {
      lastGet = submitted;
    } else if (operation.oneSided) {
      lastPut = submitted;
    } else {
      lastRequest = submitted;
    }
    proceed();
  }

  /** Returns the number whose retirement shows that all operations so far are complete. */
  long settle() {
    long number = Math.max(settleWrites(), lastGet);
    proceed();
    return number;
  }

  /**
   * Throws, once, what kept the outcome of a non-blocking call from its destination. Only the
   * thread that made the call is told: another may be in the middle of a lock's release, or of a
   * swap.
   */
  void requireDelivered() {
    Throwable failure = Thread.currentThread().equals(undeliveredAsker) ? undelivered : null;
    undelivered = null;
    undeliveredAsker = null;
    if (failure instanceof RuntimeException exception) {
      throw exception;
    } else if (failure instanceof Error error) {
      throw error;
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
      pingedAt = System.nanoTime();
      append(takePing());
    }
    proceed();
  }

  /** Retires and starts what it can. Returns whether there was anything. */
  boolean advance() {
    long before = retired;
    boolean started = false;
    try {
      retire();
      while (startNext()) {
        started = true;
        retire();
      }
    } finally {
      if (retired != before) {
        if (!complete && undelivered == null && retired >= lastNeeded()) {
          complete = true;
        }
        engine.announce();
      }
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
    List<RdmaOperation> operations = new ArrayList<>();
    flying.drainTo(operations);
    operations.forEach(operation -> engine.worker.forget(operation.request));
    held.drainTo(operations);
    if (wakes.isPending()) {
      operations.add(takeWake(Long.MAX_VALUE));
    }
    charge(-bytes);
    return new Remains(operations, lastStartedPut > lastRetiredFlush);
  }

  private void connect() {
    if (connection == null && !isBroken()) {
      try {
        engine.enlist(this);
        UcpEndpoint shared = engine.worker.connect(address.worker());
        shared.useRegion(address);
        byte[] own = engine.worker.address().getBytes(US_ASCII);
        RdmaOperation hello = engine.pool.take(Kind.HELLO, 0, own.length);
        hello.buffer.copyFrom(MemorySegment.ofArray(own));
        connection = shared;
        pingedAt = System.nanoTime();
        append(hello);
        proceed();
      } catch (ShmemException e) {
        fail(String.valueOf(e.getMessage()));
      }
    }
  }

  private RdmaOperation takePing() {
    return engine.pool.take(Kind.PING, 0, Long.BYTES);
  }

  private void proceed() {
    if (isBusy()) {
      engine.enlist(this);
    }
    advance();
  }

  /**
   * UCX's flush shows only that the peer's card has the puts. A read through that card is answered
   * once they are in memory.
   */
  private long settleWrites() {
    if (lastPut > lastFlush) {
      RdmaOperation flush = engine.pool.take(Kind.FLUSH, 0, 0);
      RdmaOperation read = takePing();
      append(flush);
      append(read);
      lastFlush = submitted;
    }
    return Math.max(lastFlush, lastRequest);
  }

  private long lastNeeded() {
    return lastPut > lastFlush
        ? Long.MAX_VALUE
        : Math.max(lastFlush, Math.max(lastRequest, lastGet));
  }

  private void append(RdmaOperation operation) {
    operation.oneSided = requireNonNull(connection).isOneSided(operation);
    operation.number = ++submitted;
    held.addLast(operation);
    charge(operation.buffer.byteSize());
  }

  private void charge(long more) {
    bytes += more;
    engine.charge(more);
  }

  private RdmaOperation takeWake(long upTo) {
    RdmaOperation wake = engine.pool.take(Kind.WAKE, 0, 0);
    wake.operand = wakes.take(upTo) ? UcpTags.INSISTENT_WAKE : UcpTags.WAKE;
    return wake;
  }

  private boolean startNext() {
    if (isBroken()) {
      return false;
    }
    if (retired >= lastWake && wakes.isDue(retired)) {
      append(takeWake(retired));
      lastWake = submitted;
    }
    RdmaOperation next = held.peek();
    UcpEndpoint link = connection;
    // Only the hello goes to a peer that has not answered, so that if it never does, all else
    // is known to be undone and can take another route.
    if (next == null
        || link == null
        || retired < next.gate
        || (retired == 0 && next.kind != Kind.HELLO)
        || link.hasFailed()) {
      return false;
    }
    next.request = link.start(next, requestTag);
    next.started = true;
    held.poll();
    flying.addLast(next);
    if (next.oneSided && (next.kind == Kind.PUT || next.kind == Kind.STORE)) {
      lastStartedPut = next.number;
    }
    return true;
  }

  private void retire() {
    for (RdmaOperation operation = flying.peek();
        operation != null && hasSucceeded(operation);
        operation = flying.peek()) {
      flying.poll();
      retired = operation.number;
      charge(-operation.buffer.byteSize());
      if (operation.kind == Kind.FLUSH) {
        lastRetiredFlush = retired;
      } else if (operation.kind == Kind.HELLO && !isBroken()) {
        health = Endpoint.Health.WELL;
      }
      if (!operation.awaited) {
        deliver(operation);
      } else if (operation.kind == Kind.ATOMIC) {
        operation.found = Words.load(operation.buffer, 0, operation.bytes);
      }
    }
  }

  private boolean hasSucceeded(RdmaOperation operation) {
    if (!engine.worker.hasEnded(operation)) {
      return false;
    }
    if (operation.request != Ucp.OK) {
      fail("UCX reports: " + engine.worker.ucp.describe((int) operation.request));
    }
    return operation.request == Ucp.OK;
  }

  private void deliver(RdmaOperation operation) {
    try {
      operation.deliver();
    } catch (RuntimeException | Error e) {
      // The program closed the destination's arena too early. That is no fault of this thread.
      undelivered = e;
      undeliveredAsker = operation.asker;
    }
    engine.pool.release(operation);
  }

  private void fail(String cause) {
    if (!isBroken()) {
      engine.enlist(this);
      unreported = true;
      fault = cause;
      health = Endpoint.Health.BROKEN;
      if (connection != null) {
        connection.discard();
      }
      engine.announce();
    }
  }
}
