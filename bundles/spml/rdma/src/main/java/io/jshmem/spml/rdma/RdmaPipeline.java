package io.jshmem.spml.rdma;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.support.DeliveryFailure;
import io.jshmem.spi.support.Words;
import io.jshmem.spml.rdma.RdmaOperation.Kind;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The operations on one route, which start and retire in the order of their numbers. Guarded by the
 * engine's lock, unless a method says otherwise.
 *
 * <p>A fence holds the next write back until a flush has shown that the earlier ones are complete.
 * It cannot use ucp_worker_fence: old versions of UCX let a message overtake a put on another lane,
 * and new ones block for as long as any peer is silent.
 */
final class RdmaPipeline {
  private static final int MAX_OPERATIONS = 512;
  private static final long MAX_BYTES = 8L * OperationPool.CHUNK;
  private static final long PING_NANOS = 500_000_000;

  /** The incomplete operations of a pipeline that was given up. */
  record Unfinished(List<RdmaOperation> operations, boolean hasUnflushedPuts) {}

  final int pe;
  private final RdmaEngine engine;
  private final RdmaAddress address;
  private final long requestTag =
      UcpTags.REQUEST | ThreadLocalRandom.current().nextLong(UcpTags.REQUEST);
  private final OperationQueue queued = new OperationQueue();
  private final OperationQueue inFlight = new OperationQueue();
  private final WakeRequests wakes = new WakeRequests();
  private @Nullable UcpEndpoint connection;
  private @Nullable RemoteKeys keys;
  private long bytes;

  // These are numbers of operations. All up to "retired" are complete, except that a retired
  // one-sided put has only left its buffer, and still needs a flush.
  private long submitted;
  private long retired;
  private long lastPut;
  private long lastStartedPut;
  private long lastFlush;
  private long lastRetiredFlush;
  private long lastRequest;
  private long lastGet;
  private long lastWake;

  private long retiredAtLastCheck;
  private long silentNanos;
  private long pingedAt;
  private final DeliveryFailure undelivered = new DeliveryFailure();
  private String fault = "";

  private volatile Endpoint.Health health = Endpoint.Health.UNKNOWN;
  private volatile boolean fenced;
  private volatile boolean complete = true;

  /** Whether it is in the engine's list of busy pipelines. */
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
   * Marks a fence. It needs no lock: the next write clears the mark, waits for all earlier writes,
   * and so holds up all later ones.
   */
  void fence() {
    if (!complete) {
      fenced = true;
    }
  }

  /** Connects on first use, and returns whether another operation may be submitted now. */
  boolean hasRoom() {
    connect();
    return !isBroken()
        && submitted - retired < MAX_OPERATIONS
        && bytes < MAX_BYTES
        && engine.hasRoom();
  }

  boolean hasCard() {
    return keys != null;
  }

  /** Returns how many bytes from an offset the card is known to reach with one key. */
  long oneSidedBytes(long offset) {
    return keys == null || keys.keyAt(offset) == 0 ? 0 : keys.bytesInExtent(offset);
  }

  /** Returns whether an unfinished get writes straight to a part of the heap. */
  boolean getsInto(MemorySegment range) {
    Predicate<RdmaOperation> writes =
        operation ->
            operation.kind == Kind.GET && operation.data().asOverlappingSlice(range).isPresent();
    return inFlight.anyMatch(writes) || queued.anyMatch(writes);
  }

  long lastSubmitted() {
    return submitted;
  }

  boolean hasRetired(long number) {
    return retired >= number;
  }

  /** Takes an operation of the program, and starts it if nothing holds it back. */
  void submit(RdmaOperation operation) {
    // No quiet needs to wait for an operation whose caller does.
    if (complete && !operation.awaited) {
      complete = false;
    }
    if (operation.kind != Kind.GET && fenced) {
      operation.notBefore = flushWrites();
      fenced = false;
    }
    boolean mayBeOneSided = keys != null && engine.worker.cardPerforms(operation.kind);
    if (mayBeOneSided && requireNonNull(keys).beginLookUp(operation)) {
      append(engine.pool.take(Kind.KEY, operation.offset, KeyTable.ENTRY_BYTES));
      operation.notBefore = submitted;
    }
    append(operation);
    if (operation.kind == Kind.GET) {
      lastGet = submitted;
    } else if (mayBeOneSided && operation.kind != Kind.ATOMIC) {
      lastPut = submitted;
    } else {
      lastRequest = submitted;
    }
    proceed();
    engine.onSubmitted();
  }

  /** Flushes, and returns the number of the operation with which all so far will be complete. */
  long flush() {
    long number = Math.max(flushWrites(), lastGet);
    proceed();
    return number;
  }

  /** See {@link DeliveryFailure#report}. */
  void reportUndelivered() {
    undelivered.report();
  }

  void wake(boolean force) {
    connect();
    wakes.add(flushWrites(), force);
    proceed();
  }

  /** Pings the peer, unless an operation is under way or it was pinged lately. */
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
        noteCompletion();
        engine.signalWaiters();
      }
    }
    if (retired < submitted && connection != null && connection.hasFailed()) {
      fail("UCX reports that the link has failed");
    }
    return started || retired != before;
  }

  /**
   * Does the background work: flushes puts, so that it is known whether they arrived, and detects a
   * silent peer.
   */
  void maintain(long elapsedNanos) {
    if (retired >= lastFlush && !isBroken()) {
      flushWrites();
      proceed();
    }
    if (retired != retiredAtLastCheck || retired == submitted) {
      retiredAtLastCheck = retired;
      silentNanos = 0;
      return;
    }
    silentNanos += elapsedNanos;
    if (silentNanos > engine.timeout.toNanos()) {
      fail("no answer came for " + engine.timeout.toMillis() + " ms, the spml.rdma.timeout");
    }
  }

  /** Returns whether it works and has anything under way. */
  boolean isBusy() {
    return !isBroken() && (retired < submitted || lastPut > lastFlush || wakes.isPending());
  }

  /**
   * Stops for good, and returns what was not complete. Those operations never return to the pool,
   * since UCX may yet use their buffers.
   */
  Unfinished giveUp() {
    retire();
    health = Endpoint.Health.BROKEN;
    complete = false;
    List<RdmaOperation> operations = new ArrayList<>();
    inFlight.drainTo(operations);
    for (RdmaOperation operation : operations) {
      if (!engine.worker.hasEnded(operation)) {
        engine.worker.freeRequest(operation.request);
      }
    }
    queued.drainTo(operations);
    if (wakes.isPending()) {
      operations.add(takeWake(Long.MAX_VALUE));
    }
    addBytesInUse(-bytes);
    return new Unfinished(operations, lastStartedPut > lastRetiredFlush);
  }

  private void connect() {
    if (connection == null && !isBroken()) {
      try {
        engine.markBusy(this);
        UcpEndpoint shared = engine.worker.connect(address.worker());
        keys = shared.useRegion(address);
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
      engine.markBusy(this);
    }
    if (retired < submitted || wakes.isPending()) {
      advance();
    } else if (!isBroken()) {
      noteCompletion();
    }
  }

  private void noteCompletion() {
    if (!complete && !undelivered.isSet() && retired >= lastNeeded()) {
      complete = true;
    }
  }

  /**
   * Flushes the one-sided puts, and returns the number of the operation with which all writes will
   * be complete. UCX's flush only shows that the peer's card has the puts. So a read follows, which
   * that card answers once they are in memory.
   */
  private long flushWrites() {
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

  /** With nothing ahead of it an operation starts at once, and may retire without being queued. */
  private void append(RdmaOperation operation) {
    operation.number = submitted + 1;
    UcpEndpoint endpoint = connection;
    boolean startsNow =
        retired == submitted
            && health == Endpoint.Health.HEALTHY
            && endpoint != null
            && !endpoint.hasFailed();
    if (startsNow) {
      start(operation, requireNonNull(endpoint));
    }
    submitted++;
    if (startsNow && operation.request == Ucp.UCS_OK) {
      retire(operation);
    } else {
      (startsNow ? inFlight : queued).addLast(operation);
      addBytesInUse(operation.weight());
      engine.markBusy(this);
    }
  }

  private void addBytesInUse(long more) {
    bytes += more;
    engine.addBytesInUse(more);
  }

  private RdmaOperation takeWake(long upTo) {
    RdmaOperation wake = engine.pool.take(Kind.WAKE, 0, 0);
    wake.operand = wakes.take(upTo) ? UcpTags.FORCED_WAKE : UcpTags.WAKE;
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
    RdmaOperation next = queued.peek();
    UcpEndpoint endpoint = connection;
    // Until the peer has answered, only the hello is sent. If it never answers, all other
    // operations are known to have had no effect, and can take another route.
    if (next == null
        || endpoint == null
        || retired < next.notBefore
        || (retired == 0 && next.kind != Kind.HELLO)
        || endpoint.hasFailed()) {
      return false;
    }
    start(next, endpoint);
    queued.poll();
    inFlight.addLast(next);
    return true;
  }

  private void start(RdmaOperation operation, UcpEndpoint endpoint) {
    operation.request = endpoint.start(operation, requestTag);
    operation.started = true;
    if (operation.oneSided && (operation.kind == Kind.PUT || operation.kind == Kind.STORE)) {
      lastStartedPut = operation.number;
    }
  }

  private void retire() {
    for (RdmaOperation operation = inFlight.peek();
        operation != null && hasSucceeded(operation);
        operation = inFlight.peek()) {
      inFlight.poll();
      addBytesInUse(-operation.weight());
      retire(operation);
    }
  }

  private void retire(RdmaOperation operation) {
    retired = operation.number;
    if (operation.kind == Kind.FLUSH) {
      lastRetiredFlush = retired;
    } else if (operation.kind == Kind.KEY) {
      useKey(operation);
    } else if (operation.kind == Kind.HELLO && !isBroken()) {
      health = Endpoint.Health.HEALTHY;
    }
    if (!operation.awaited) {
      deliver(operation);
    } else if (operation.kind == Kind.ATOMIC) {
      operation.fetched = Words.load(operation.buffer, 0, operation.bytes);
    }
  }

  private void useKey(RdmaOperation lookUp) {
    try {
      requireNonNull(keys).finishLookUp(lookUp.offset, lookUp.buffer);
    } catch (ShmemException e) {
      // The peer's thread goes on serving that extent, unless its atomics would race the card's.
      if (engine.worker.hasAtomics) {
        fail(String.valueOf(e.getMessage()));
      }
    }
  }

  private boolean hasSucceeded(RdmaOperation operation) {
    if (!engine.worker.hasEnded(operation)) {
      return false;
    }
    if (operation.request != Ucp.UCS_OK) {
      fail("UCX reports: " + engine.worker.ucp.describe((byte) operation.request));
    }
    return operation.request == Ucp.UCS_OK;
  }

  private void deliver(RdmaOperation operation) {
    try {
      operation.deliver();
    } catch (RuntimeException | Error e) {
      // The program has closed the destination's arena. The error belongs to the operation's
      // caller.
      undelivered.set(e, operation.caller);
    }
    engine.pool.release(operation);
  }

  private void fail(String cause) {
    if (!isBroken()) {
      engine.markBusy(this);
      unreported = true;
      fault = cause;
      health = Endpoint.Health.BROKEN;
      if (connection != null) {
        connection.discard();
      }
      engine.signalWaiters();
    }
  }
}
