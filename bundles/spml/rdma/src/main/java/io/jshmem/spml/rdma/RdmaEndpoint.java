package io.jshmem.spml.rdma;

import io.jshmem.ShmemException;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.ReroutedException;
import io.jshmem.spi.support.Buffers;
import io.jshmem.spi.support.ProgressLock;
import io.jshmem.spi.support.Words;
import io.jshmem.spml.rdma.RdmaOperation.Kind;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The route to one PE: turns calls into operations of a pipeline, and waits for them. */
final class RdmaEndpoint implements Endpoint {
  private final RdmaEngine engine;
  private final ProgressLock lock;
  private final int pe;
  private final long regionBytes;
  private final RdmaPipeline pipeline;

  /** Whether a hand-over has begun, so that calls wait for its outcome. */
  private boolean leaving;

  private boolean handedOver;

  /** What calls throw once the route has been given up. */
  private volatile @Nullable Supplier<RuntimeException> ending;

  RdmaEndpoint(RdmaEngine engine, int pe, RdmaAddress address) {
    this.engine = engine;
    this.lock = engine.lock;
    this.pe = pe;
    this.regionBytes = address.bytes();
    this.pipeline = new RdmaPipeline(engine, pe, address);
  }

  @Override
  public void put(long offset, MemorySegment source) {
    long size = source.byteSize();
    Objects.checkFromIndexSize(offset, size, regionBytes);
    for (long done = 0; done < size; done += OperationPool.CHUNK) {
      lock.lock();
      try {
        admit();
        RdmaOperation put = engine.pool.take(Kind.PUT, offset + done, chunk(size - done));
        try {
          MemorySegment.copy(source, done, put.buffer, 0, put.bytes);
        } catch (RuntimeException | Error e) {
          engine.pool.release(put);
          throw e;
        }
        pipeline.submit(put);
      } finally {
        lock.unlock();
      }
    }
  }

  /** Copies on the calling thread, which may own the segment, while the next chunk is under way. */
  @Override
  public void get(long offset, MemorySegment into) {
    long size = into.byteSize();
    Objects.checkFromIndexSize(offset, size, regionBytes);
    Buffers.requireWritable(into);
    RdmaOperation previous = null;
    for (long done = 0; done < size || previous != null; done += OperationPool.CHUNK) {
      RdmaOperation next = null;
      lock.lock();
      try {
        next = done < size ? submitGet(offset + done, chunk(size - done)) : null;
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
  public void startGet(long offset, MemorySegment into) {
    if (Buffers.isConfined(into)) {
      get(offset, into);
      return;
    }
    long size = into.byteSize();
    Objects.checkFromIndexSize(offset, size, regionBytes);
    for (long done = 0; done < size; done += OperationPool.CHUNK) {
      lock.lock();
      try {
        admit();
        RdmaOperation get = engine.pool.take(Kind.GET, offset + done, chunk(size - done));
        get.into = into;
        get.intoOffset = done;
        get.asker = Thread.currentThread();
        pipeline.submit(get);
      } finally {
        lock.unlock();
      }
    }
  }

  @Override
  public void store(long offset, int width, long bits) {
    Objects.checkFromIndexSize(offset, width, regionBytes);
    lock.lock();
    try {
      admit();
      RdmaOperation store = engine.pool.take(Kind.STORE, offset, width);
      store.operand = bits;
      Words.store(store.buffer, 0, width, bits);
      pipeline.submit(store);
    } finally {
      lock.unlock();
    }
  }

  /** Reads the whole long around the word, since a smaller one may be read in parts. */
  @Override
  public long load(long offset, int width) {
    Objects.checkFromIndexSize(offset, width, regionBytes);
    lock.lock();
    try {
      long within = offset % Long.BYTES;
      RdmaOperation get = submitGet(offset - within, Long.BYTES);
      long word = Words.load(awaitBuffer(get), within, width);
      engine.pool.release(get);
      return word;
    } finally {
      lock.unlock();
    }
  }

  /** The target's processor performs them, never its card. */
  @Override
  public boolean hasAtomics() {
    return true;
  }

  @Override
  public long atomic(
      AtomicOperation operation, long offset, int width, long operand, long expected) {
    lock.lock();
    try {
      RdmaOperation atomic = prepareAtomic(operation, offset, width, operand, expected);
      atomic.awaited = true;
      pipeline.submit(atomic);
      await(atomic);
      long found = atomic.found;
      engine.pool.release(atomic);
      return found;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void startAtomic(
      AtomicOperation operation,
      long offset,
      int width,
      long operand,
      long expected,
      @Nullable LongConsumer result) {
    lock.lock();
    try {
      RdmaOperation atomic = prepareAtomic(operation, offset, width, operand, expected);
      atomic.result = result;
      atomic.asker = Thread.currentThread();
      pipeline.submit(atomic);
    } finally {
      lock.unlock();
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
      long last = pipeline.settle();
      for (int step = 0; !pipeline.hasRetired(last); step = engine.pause(step)) {
        requireUsable();
      }
      pipeline.requireDelivered();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void wake(boolean insist) {
    lock.lock();
    try {
      for (int step = 0; leaving; step = engine.pause(step)) {
        requireUsable();
      }
      requireUsable();
      pipeline.wake(insist);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public Health health() {
    // Nobody blocks while holding the lock, so this does not either.
    lock.lock();
    try {
      if (engine.isClosing()) {
        return Health.BROKEN;
      }
      pipeline.probe();
      return pipeline.health();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void handOver(Endpoint next) {
    RdmaPipeline.Remains remains;
    lock.lock();
    try {
      leaving = true;
      // A route that still works finishes its own operations, which leaves none in doubt.
      for (int step = 0; pipeline.isBusy() && !engine.isStopped(); ) {
        step = engine.pause(step);
      }
      requireUsable();
      remains = pipeline.giveUp();
      handedOver = true;
    } finally {
      lock.unlock();
    }
    try {
      finishOn(next, remains);
    } catch (RuntimeException | Error e) {
      // A quiet must not succeed on the new route, as if nothing had been lost.
      end(() -> new ShmemException(String.valueOf(e.getMessage()), e));
      throw e;
    }
    end(ReroutedException::new);
  }

  @Override
  public void abandon(Supplier<RuntimeException> cause) {
    lock.lock();
    try {
      if (!engine.isStopped()) {
        pipeline.giveUp();
      }
      end(cause);
    } finally {
      lock.unlock();
    }
  }

  private void finishOn(Endpoint next, RdmaPipeline.Remains remains) {
    if (remains.hasUnflushedPuts()
        || remains.operations().stream().anyMatch(each -> each.isInDoubt() && !each.awaited)) {
      throw unknownFate("a put or an atomic that no quiet had completed");
    }
    remains.operations().forEach(operation -> operation.repeatOn(next));
    next.quiet();
  }

  private void end(Supplier<RuntimeException> cause) {
    lock.lock();
    try {
      if (ending == null) {
        ending = cause;
      }
      engine.announce();
    } finally {
      lock.unlock();
    }
  }

  /** Lets the buffer of a get whose call has failed go back to the pool. */
  private void stopAwaiting(@Nullable RdmaOperation get) {
    if (get != null && pipeline.hasRetired(get.number)) {
      engine.pool.release(get);
    } else if (get != null) {
      get.awaited = false;
    }
  }

  private RdmaOperation prepareAtomic(
      AtomicOperation operation, long offset, int width, long operand, long expected) {
    Objects.checkFromIndexSize(offset, width, regionBytes);
    admit();
    RdmaOperation atomic = engine.pool.take(Kind.ATOMIC, offset, width);
    atomic.atomic = operation;
    atomic.operand = operation == AtomicOperation.FETCH ? 0 : operand;
    atomic.expected = expected;
    return atomic;
  }

  private RdmaOperation submitGet(long offset, int bytes) {
    admit();
    RdmaOperation get = engine.pool.take(Kind.GET, offset, bytes);
    get.awaited = true;
    pipeline.submit(get);
    return get;
  }

  /** Waits until an operation may be submitted. A call that throws here has done nothing. */
  private void admit() {
    for (int step = 0; ; step = engine.pause(step)) {
      requireNotEnded();
      if (engine.isClosing()) {
        throw closed();
      }
      if (!leaving && pipeline.admits()) {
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
      if (handedOver && operation.isInDoubt()) {
        throw unknownFate("an atomic");
      }
      requireUsable();
    }
  }

  private void requireUsable() {
    requireNotEnded();
    if (engine.isStopped()) {
      throw closed();
    }
  }

  private void requireNotEnded() {
    Supplier<RuntimeException> cause = ending;
    if (cause != null) {
      throw cause.get();
    }
  }

  private ShmemException closed() {
    return new ShmemException("the rdma transport was closed during an operation on PE " + pe);
  }

  private ShmemException unknownFate(String what) {
    return new ShmemException(
        "the rdma route to PE "
            + pe
            + " broke ("
            + pipeline.fault()
            + "), and it cannot be known whether "
            + what
            + " took effect; check the fabric, or raise spml.rdma.timeout if the PE only paused");
  }

  private static int chunk(long left) {
    return (int) Math.min(left, OperationPool.CHUNK);
  }
}
