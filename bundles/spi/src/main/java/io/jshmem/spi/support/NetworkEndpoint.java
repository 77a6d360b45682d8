package io.jshmem.spi.support;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The base of an endpoint whose transport keeps its state under one {@link ProgressLock}. This
 * class takes the lock for each call, splits transfers into chunks, and remembers why the route has
 * ended. The subclass turns the calls into its own requests.
 *
 * <p>Every abstract method is called with the lock held once, and may release it while it waits.
 * One whose name ends in {@code Locked} implements the method without that suffix.
 */
public abstract class NetworkEndpoint implements Endpoint {
  protected final ProgressLock lock;

  /** Supplies what calls throw once the route has ended. */
  private volatile @Nullable Supplier<RuntimeException> endCause;

  protected NetworkEndpoint(ProgressLock lock) {
    this.lock = lock;
  }

  /** Sends the next chunk of a put of which {@code done} bytes are sent, and returns its size. */
  protected abstract int putChunk(long offset, MemorySegment source, long done);

  /** Requests the next chunk of a non-blocking get, and returns its size. */
  protected abstract int startGetChunk(long offset, MemorySegment into, long done);

  protected abstract void storeLocked(long offset, int width, long bits);

  protected abstract long loadLocked(long offset, int width);

  protected abstract long atomicLocked(
      AtomicOperation operation, long offset, int width, long operand, long expected);

  protected abstract void startAtomicLocked(
      AtomicOperation operation,
      long offset,
      int width,
      long operand,
      long expected,
      @Nullable LongConsumer result);

  protected abstract void wakeLocked(boolean force);

  /** Implements {@link #health}, and must not wait. */
  protected abstract Health healthLocked();

  /** Frees what the ended route holds, and wakes its blocked calls. It may be called repeatedly. */
  protected abstract void release();

  /** Releases the lock between chunks, so that a large copy does not hold up other threads. */
  @Override
  public void put(long offset, MemorySegment source) {
    for (long done = 0, size = source.byteSize(); done < size; ) {
      try (var _ = lock.acquire()) {
        done += putChunk(offset, source, done);
      }
    }
  }

  /** Blocks if the segment is confined, because no other thread could write the result to it. */
  @Override
  public void startGet(long offset, MemorySegment into) {
    if (Buffers.isConfined(into)) {
      get(offset, into);
      return;
    }
    for (long done = 0, size = into.byteSize(); done < size; ) {
      try (var _ = lock.acquire()) {
        done += startGetChunk(offset, into, done);
      }
    }
  }

  @Override
  public final void store(long offset, int width, long bits) {
    try (var _ = lock.acquire()) {
      storeLocked(offset, width, bits);
    }
  }

  @Override
  public final long load(long offset, int width) {
    try (var _ = lock.acquire()) {
      return loadLocked(offset, width);
    }
  }

  @Override
  public final long atomic(
      AtomicOperation operation, long offset, int width, long operand, long expected) {
    try (var _ = lock.acquire()) {
      return atomicLocked(operation, offset, width, operand, expected);
    }
  }

  @Override
  public final void startAtomic(
      AtomicOperation operation,
      long offset,
      int width,
      long operand,
      long expected,
      @Nullable LongConsumer result) {
    try (var _ = lock.acquire()) {
      startAtomicLocked(operation, offset, width, operand, expected, result);
    }
  }

  @Override
  public final void wake(boolean force) {
    try (var _ = lock.acquire()) {
      wakeLocked(force);
    }
  }

  @Override
  public final Health health() {
    try (var _ = lock.acquire()) {
      return healthLocked();
    }
  }

  /** Returns true: the target's processor performs the atomics. */
  @Override
  public final boolean hasAtomics() {
    return true;
  }

  /** If the route has ended already, its calls go on throwing the first cause. */
  @Override
  public final void abandon(Supplier<RuntimeException> cause) {
    try (var _ = lock.acquire()) {
      if (endCause == null) {
        endCause = cause;
        // A call that looks without the lock, and finds the state released, must see the cause too.
        VarHandle.releaseFence();
      }
      release();
    }
  }

  /** Returns whether the route was abandoned or handed over. Needs no lock. */
  protected final boolean hasEnded() {
    return endCause != null;
  }

  /** Throws the cause if the route has ended. Needs no lock. */
  protected final void requireNotEnded() {
    Supplier<RuntimeException> cause = endCause;
    if (cause != null) {
      throw cause.get();
    }
  }

  /**
   * Repeats an unfinished non-blocking get on the route that takes over. If the program has closed
   * the destination's arena, it cannot want the bytes any more, so that does not fail the
   * hand-over.
   */
  public static void repeatGet(Endpoint next, long offset, MemorySegment into) {
    unlessClosed(into, () -> next.get(offset, into));
  }

  /** Likewise for a put. Only a blocking one can lose its source, and its caller then throws. */
  public static void repeatPut(Endpoint next, long offset, MemorySegment source) {
    unlessClosed(source, () -> next.put(offset, source));
  }

  private static void unlessClosed(MemorySegment segment, Runnable transfer) {
    try {
      transfer.run();
    } catch (IllegalStateException e) {
      if (segment.scope().isAlive()) {
        throw e;
      }
    }
  }
}
