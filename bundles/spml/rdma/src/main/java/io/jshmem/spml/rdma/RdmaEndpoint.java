package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jshmem.ShmemException;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.ReroutedException;
import io.jshmem.spi.WordBatch;
import io.jshmem.spi.support.Buffers;
import io.jshmem.spi.support.NetworkEndpoint;
import io.jshmem.spi.support.Words;
import io.jshmem.spml.rdma.RdmaOperation.Kind;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The route to one PE: turns calls into operations of a pipeline, and waits for them. */
final class RdmaEndpoint extends NetworkEndpoint {
  /** Less is copied even from and to the heap, since a copy lets the call return at once. */
  private static final int BORROWED_BYTES = 32 << 10;

  /** Other memory is pinned for each transfer, which takes longer than copying a little. */
  private static final int PINNED_BYTES = 1 << 20;

  private static final int LARGEST_PIECE = 4 << 20;

  private final RdmaEngine engine;

  private final int pe;
  private final long regionBytes;
  private final RdmaPipeline pipeline;

  /** Whether a hand-over has begun, so that calls wait for its outcome. */
  private boolean handingOver;

  private boolean handedOver;

  RdmaEndpoint(RdmaEngine engine, int pe, RdmaAddress address) {
    super(engine.lock);
    this.engine = engine;
    this.pe = pe;
    this.regionBytes = address.bytes();
    this.pipeline = new RdmaPipeline(engine, pe, address);
  }

  @Override
  public void put(long offset, MemorySegment source) {
    if (!transferInPlace(Kind.PUT, offset, source, true)) {
      super.put(offset, source);
    }
  }

  @Override
  public void startPut(long offset, MemorySegment source) {
    if (!transferInPlace(Kind.PUT, offset, source, false)) {
      super.put(offset, source);
    }
  }

  @Override
  public void startGet(long offset, MemorySegment into) {
    if (!transferInPlace(Kind.GET, offset, into, false)) {
      super.startGet(offset, into);
    }
  }

  @Override
  protected int putChunk(long offset, MemorySegment source, long done) {
    Objects.checkFromIndexSize(offset, source.byteSize(), regionBytes);
    awaitRoom();
    int bytes = chunk(offset + done, source.byteSize() - done);
    RdmaOperation put = engine.pool.take(Kind.PUT, offset + done, bytes);
    try {
      MemorySegment.copy(source, done, put.buffer, 0, bytes);
    } catch (RuntimeException | Error e) {
      engine.pool.release(put);
      throw e;
    }
    pipeline.submit(put);
    return bytes;
  }

  /** Copies each chunk on the calling thread, which may own the segment, while the next arrives. */
  @Override
  public void get(long offset, MemorySegment into) {
    long size = into.byteSize();
    Objects.checkFromIndexSize(offset, size, regionBytes);
    Buffers.requireWritable(into);
    if (transferInPlace(Kind.GET, offset, into, true)) {
      return;
    }
    RdmaOperation previous = null;
    for (long done = 0;
        done < size || previous != null;
        done += chunk(offset + done, size - done)) {
      RdmaOperation next = null;
      lock.lock();
      try {
        next = done < size ? submitGet(offset + done, chunk(offset + done, size - done)) : null;
        if (previous != null) {
          MemorySegment.copy(
              awaitBuffer(previous), 0, into, previous.offset - offset, previous.bytes);
          engine.pool.release(previous);
        }
        previous = next;
      } catch (RuntimeException | Error e) {
        stopAwaiting(previous);
        stopAwaiting(next);
        throw e;
      } finally {
        lock.unlock();
      }
    }
  }

  @Override
  protected int startGetChunk(long offset, MemorySegment into, long done) {
    Objects.checkFromIndexSize(offset, into.byteSize(), regionBytes);
    awaitRoom();
    int bytes = chunk(offset + done, into.byteSize() - done);
    RdmaOperation get = engine.pool.take(Kind.GET, offset + done, bytes);
    get.into = into;
    get.intoOffset = done;
    get.caller = Thread.currentThread();
    pipeline.submit(get);
    return bytes;
  }

  @Override
  protected void storeLocked(long offset, int width, long bits) {
    Objects.checkFromIndexSize(offset, width, regionBytes);
    awaitRoom();
    RdmaOperation store = engine.pool.take(Kind.STORE, offset, width);
    store.operand = bits;
    Words.store(store.buffer, 0, width, bits);
    pipeline.submit(store);
  }

  /** Reads the whole long around the word, since a smaller one may be read in parts. */
  @Override
  protected long loadLocked(long offset, int width) {
    Objects.checkFromIndexSize(offset, width, regionBytes);
    long within = offset % Long.BYTES;
    RdmaOperation get = submitGet(offset - within, Long.BYTES);
    long word = Words.load(awaitBuffer(get), within, width);
    engine.pool.release(get);
    return word;
  }

  @Override
  protected long atomicLocked(
      AtomicOperation operation, long offset, int width, long operand, long expected) {
    RdmaOperation atomic = prepareAtomic(operation, offset, width, operand, expected);
    atomic.awaited = true;
    pipeline.submit(atomic);
    await(atomic);
    long fetched = atomic.fetched;
    engine.pool.release(atomic);
    return fetched;
  }

  @Override
  protected void startAtomicLocked(
      AtomicOperation operation,
      long offset,
      int width,
      long operand,
      long expected,
      @Nullable LongConsumer result) {
    RdmaOperation atomic = prepareAtomic(operation, offset, width, operand, expected);
    atomic.result = result;
    atomic.caller = Thread.currentThread();
    pipeline.submit(atomic);
  }

  @Override
  public void startWrites(WordBatch batch) {
    try (var _ = lock.acquire()) {
      pipeline.submit(prepareBatch(Kind.WRITES, batch));
    }
  }

  @Override
  public void startLoads(WordBatch batch, MemorySegment into) {
    WordBatch copy = new WordBatch(MemorySegment.ofArray(batch.bytes().toArray(JAVA_BYTE)));
    try (var _ = lock.acquire()) {
      RdmaOperation loads = prepareBatch(Kind.LOADS, batch);
      loads.loads = copy;
      loads.into = into;
      loads.intoOffset = 0;
      loads.caller = Thread.currentThread();
      pipeline.submit(loads);
    }
  }

  @Override
  public void fence() {
    requireNotEnded();
    pipeline.fence();
  }

  @Override
  public void quiet() {
    if (pipeline.isComplete()) {
      return;
    }
    lock.lock();
    try {
      requireUsable();
      long last = pipeline.flush();
      for (int step = 0; !pipeline.hasRetired(last); step = engine.pause(step)) {
        requireUsable();
      }
      pipeline.reportUndelivered();
    } finally {
      lock.unlock();
    }
  }

  @Override
  protected void wakeLocked(boolean force) {
    for (int step = 0; handingOver; step = engine.pause(step)) {
      requireUsable();
    }
    requireUsable();
    pipeline.wake(force);
  }

  @Override
  protected Health healthLocked() {
    if (engine.isClosing()) {
      return Health.BROKEN;
    }
    pipeline.probe();
    return pipeline.health();
  }

  @Override
  public void handOver(Endpoint next) {
    RdmaPipeline.Unfinished unfinished;
    lock.lock();
    try {
      handingOver = true;
      // A route that still works completes its own operations first, so that none is in doubt.
      for (int step = 0; pipeline.isBusy() && !engine.isStopped(); ) {
        step = engine.pause(step);
      }
      requireUsable();
      unfinished = pipeline.giveUp();
      handedOver = true;
    } finally {
      lock.unlock();
    }
    // Even an atomic whose caller waits counts: that may be a lock, which could not undo it.
    if (unfinished.hasUnflushedPuts()
        || unfinished.operations().stream().anyMatch(RdmaOperation::isInDoubt)) {
      throw unknownOutcome();
    }
    unfinished.operations().forEach(operation -> operation.repeatOn(next));
    next.quiet();
    abandon(ReroutedException::new);
  }

  @Override
  protected void release() {
    if (!engine.isStopped() && !handedOver) {
      pipeline.giveUp();
    }
    engine.signalWaiters();
  }

  /**
   * Has the card move the data straight from or to the program's memory. Returns false, having done
   * nothing, if it cannot or if that is not worth it.
   */
  private boolean transferInPlace(Kind kind, long offset, MemorySegment segment, boolean blocks) {
    if (segment.byteSize() < BORROWED_BYTES
        || !segment.isNative()
        || (!blocks && Buffers.isConfined(segment))
        || (kind == Kind.GET && !engine.borrowsForGets)) {
      return false;
    }
    Objects.checkFromIndexSize(offset, segment.byteSize(), regionBytes);
    try (var _ = lock.acquire()) {
      MemorySegment inHeap = Buffers.isConfined(segment) ? null : engine.heap.find(segment);
      if (inHeap == null && !mayPin(kind, segment)) {
        return false;
      }
      long last = 0;
      for (long done = 0; done < segment.byteSize(); ) {
        awaitRoom();
        var _ =
            kind == Kind.GET ? Buffers.requireWritable(segment) : Buffers.requireReadable(segment);
        RdmaOperation piece =
            inHeap != null
                ? borrowPiece(kind, offset + done, inHeap.asSlice(done))
                : pinPiece(kind, offset + done, segment.asSlice(done));
        if (piece != null) {
          done += piece.bytes;
          pipeline.submit(piece);
        } else {
          done +=
              kind == Kind.GET
                  ? startGetChunk(offset, segment, done)
                  : putChunk(offset, segment, done);
        }
        if (piece != null || kind == Kind.GET) {
          last = pipeline.lastSubmitted();
        }
      }
      for (int step = 0; blocks && !pipeline.hasRetired(last); step = engine.pause(step)) {
        requireUsable();
      }
      var _ = Buffers.requireReadable(segment);
      return true;
    }
  }

  /** If an arena were closed during a get, the card would write to memory that is used anew. */
  private boolean mayPin(Kind kind, MemorySegment segment) {
    return segment.byteSize() >= PINNED_BYTES
        && !segment.isMapped()
        && pipeline.hasCard()
        && (kind == Kind.PUT || isNeverFreed(segment));
  }

  private static boolean isNeverFreed(MemorySegment segment) {
    return segment.scope().equals(Arena.global().scope());
  }

  private @Nullable RdmaOperation pinPiece(Kind kind, long offset, MemorySegment rest) {
    long bytes = Math.min(Math.min(pipeline.oneSidedBytes(offset), rest.byteSize()), LARGEST_PIECE);
    if (bytes > 0 && engine.pool.isCopiedByUcx() && isNeverFreed(rest)) {
      return engine.pool.borrow(kind, offset, rest.asSlice(0, bytes), 0);
    }
    // UCX would copy a short piece, and crash if its arena had been closed.
    return bytes < OperationPool.CHUNK
        ? null
        : engine.pool.pin(kind, offset, Buffers.shareWhileBlocked(rest.asSlice(0, bytes)));
  }

  /** Returns an operation on what one key and one registration cover, or null if one is missing. */
  private @Nullable RdmaOperation borrowPiece(Kind kind, long offset, MemorySegment rest) {
    long registration = engine.heap.registrationAt(rest.address());
    long reach =
        Math.min(pipeline.oneSidedBytes(offset), engine.heap.bytesInExtent(rest.address()));
    if (registration == 0 || reach == 0) {
      return null;
    }
    long bytes = Math.min(Math.min(reach, rest.byteSize()), LARGEST_PIECE);
    return engine.pool.borrow(kind, offset, rest.asSlice(0, bytes), registration);
  }

  /** Returns the operation of a failed get to the pool, now or when it retires. */
  private void stopAwaiting(@Nullable RdmaOperation get) {
    if (get != null && pipeline.hasRetired(get.number)) {
      engine.pool.release(get);
    } else if (get != null) {
      get.awaited = false;
    }
  }

  private RdmaOperation prepareBatch(Kind kind, WordBatch batch) {
    awaitRoom();
    RdmaOperation operation = engine.pool.take(kind, 0, (int) batch.bytes().byteSize());
    operation.buffer.copyFrom(batch.bytes());
    return operation;
  }

  private RdmaOperation prepareAtomic(
      AtomicOperation operation, long offset, int width, long operand, long expected) {
    Objects.checkFromIndexSize(offset, width, regionBytes);
    awaitRoom();
    RdmaOperation atomic = engine.pool.take(Kind.ATOMIC, offset, width);
    atomic.atomic = operation;
    atomic.operand = operation == AtomicOperation.FETCH ? 0 : operand;
    atomic.expected = expected;
    return atomic;
  }

  private RdmaOperation submitGet(long offset, int bytes) {
    awaitRoom();
    RdmaOperation get = engine.pool.take(Kind.GET, offset, bytes);
    get.awaited = true;
    pipeline.submit(get);
    return get;
  }

  /** Waits until an operation may be submitted. A call that throws here has done nothing. */
  private void awaitRoom() {
    for (int step = 0; ; step = engine.pause(step)) {
      requireNotEnded();
      if (engine.isClosing()) {
        // No runtime hands the loopback route over, so its caller looks for the next transport.
        throw pe == engine.pe ? new ReroutedException() : closed();
      }
      if (!handingOver && pipeline.hasRoom()) {
        return;
      }
    }
  }

  private MemorySegment awaitBuffer(RdmaOperation get) {
    await(get);
    if (engine.isStopped()) {
      requireUsable(); // The buffer has gone with the transport.
    }
    return get.buffer;
  }

  private void await(RdmaOperation operation) {
    for (int step = 0; !pipeline.hasRetired(operation.number); step = engine.pause(step)) {
      requireUsable();
    }
  }

  private void requireUsable() {
    requireNotEnded();
    if (engine.isStopped()) {
      throw closed();
    }
  }

  private ShmemException closed() {
    return new ShmemException("the rdma transport was closed during an operation on PE " + pe);
  }

  private ShmemException unknownOutcome() {
    return new ShmemException(
        "the rdma route to PE %s broke (%s), and it cannot be known whether an operation took effect; check the fabric, or raise spml.rdma.timeout if the PE only paused"
            .formatted(pe, pipeline.fault()));
  }

  /** No chunk spans two extents of the peer's region. */
  private static int chunk(long offset, long left) {
    return (int) Math.min(left, OperationPool.CHUNK - offset % OperationPool.CHUNK);
  }
}
