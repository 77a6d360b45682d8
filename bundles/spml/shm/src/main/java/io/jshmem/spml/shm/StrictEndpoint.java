package io.jshmem.spml.shm;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.support.DeliveryFailure;
import io.jshmem.spi.support.ProgressLock;
import io.jshmem.spi.support.Words;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A route to mapped memory that holds the program's writes back until a quiet. Reads and the
 * runtime's own writes overtake them. Where some must take effect sooner, the newest goes first,
 * unless a fence forbids that.
 */
final class StrictEndpoint implements Endpoint {
  private static final long MAX_HELD_BYTES = 64 << 20;
  private static final long OPERATION_BYTES = 128;

  private final MemorySegment memory;
  private final long programOffset;
  private final Consumer<Boolean> waker;
  private final ProgressLock lock = new ProgressLock(false);
  private final DeliveryFailure undelivered = new DeliveryFailure();

  private record Held(Runnable operation, Thread caller) {}

  /** The operations before the last fence, in the order in which they will take effect. */
  private final Deque<Held> fenced = new ArrayDeque<>();

  /** Those after it, the newest first. */
  private final Deque<Held> unordered = new ArrayDeque<>();

  private long heldBytes;
  private long heldSince;
  private boolean wasLastWriteHeld;
  private boolean hasReleasedNewest;
  private volatile @Nullable Supplier<RuntimeException> endCause;

  /** The last argument wakes the target, and is told whether to force that. */
  StrictEndpoint(MemorySegment memory, long programOffset, Consumer<Boolean> waker) {
    this.memory = memory;
    this.programOffset = programOffset;
    this.waker = waker;
  }

  @Override
  public void put(long offset, MemorySegment source) {
    boolean needsCopy = offset >= programOffset;
    startPut(offset, needsCopy ? copyOf(source) : source);
  }

  @Override
  public void startPut(long offset, MemorySegment source) {
    issue(
        offset,
        source.byteSize(),
        () -> MemorySegment.copy(source, 0, memory, offset, source.byteSize()));
  }

  @Override
  public void get(long offset, MemorySegment into) {
    requireNotEnded();
    MemorySegment.copy(memory, offset, into, 0, into.byteSize());
  }

  @Override
  public void startGet(long offset, MemorySegment into) {
    issue(offset, 0, () -> get(offset, into));
  }

  @Override
  public void store(long offset, int width, long bits) {
    issue(offset, 0, () -> Words.store(memory, offset, width, bits));
  }

  @Override
  public long load(long offset, int width) {
    requireNotEnded();
    return Words.load(memory, offset, width);
  }

  @Override
  public boolean hasAtomics() {
    return true;
  }

  @Override
  public long atomic(
      AtomicOperation operation, long offset, int width, long operand, long expected) {
    try (var _ = lock.acquire()) {
      requireNotEnded();
      release(fenced, fenced.size());
      wasLastWriteHeld = false;
      return Words.atomic(memory, operation, offset, width, operand, expected);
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
    issue(
        offset,
        0,
        () -> {
          long before = Words.atomic(memory, operation, offset, width, operand, expected);
          if (result != null) {
            result.accept(before);
          }
        });
  }

  @Override
  public void fence() {
    try (var _ = lock.acquire()) {
      fenced.addAll(unordered);
      unordered.clear();
    }
  }

  @Override
  public void quiet() {
    try (var _ = lock.acquire()) {
      requireNotEnded();
      releaseAll();
      undelivered.report();
    }
  }

  /** A write that is followed by a wake is a signal, for which the target is waiting. */
  @Override
  public void wake(boolean force) {
    try (var _ = lock.acquire()) {
      requireNotEnded();
      if (wasLastWriteHeld) {
        releaseNewest();
      }
    }
    waker.accept(force);
  }

  @Override
  public void abandon(Supplier<RuntimeException> cause) {
    try (var _ = lock.acquire()) {
      endCause = endCause == null ? cause : endCause;
      fenced.clear();
      unordered.clear();
    }
  }

  boolean isAbandoned() {
    return endCause != null;
  }

  /** Lets the newest operation take effect after a delay, and all after another. */
  boolean releaseAfter(long nanos) {
    try (var _ = lock.acquire()) {
      if (isEmpty() || System.nanoTime() - heldSince < nanos) {
        return false;
      }
      if (hasReleasedNewest) {
        releaseAll();
      } else {
        releaseNewest();
        hasReleasedNewest = true;
        heldSince = System.nanoTime();
      }
      return true;
    }
  }

  private void issue(long offset, long bytes, Runnable operation) {
    try (var _ = lock.acquire()) {
      requireNotEnded();
      wasLastWriteHeld = offset >= programOffset;
      if (!wasLastWriteHeld) {
        VarHandle.releaseFence();
        operation.run();
        return;
      }
      if (isEmpty() || heldBytes > MAX_HELD_BYTES) {
        releaseAll();
        heldSince = System.nanoTime();
      }
      unordered.addFirst(new Held(operation, Thread.currentThread()));
      heldBytes += OPERATION_BYTES + bytes;
    }
  }

  private void releaseNewest() {
    release(fenced, fenced.size());
    release(unordered, Math.min(1, unordered.size()));
    wasLastWriteHeld = false;
  }

  private void releaseAll() {
    release(fenced, fenced.size());
    release(unordered, unordered.size());
    heldBytes = 0;
    hasReleasedNewest = false;
  }

  private void release(Deque<Held> operations, int count) {
    for (int i = 0; i < count; i++) {
      Held held = operations.removeFirst();
      try {
        held.operation.run();
      } catch (RuntimeException e) {
        undelivered.set(e, held.caller);
      }
      VarHandle.fullFence();
    }
  }

  private static MemorySegment copyOf(MemorySegment source) {
    long[] words = new long[Math.toIntExact(Math.ceilDiv(source.byteSize(), Long.BYTES))];
    return MemorySegment.ofArray(words).asSlice(0, source.byteSize()).copyFrom(source);
  }

  private boolean isEmpty() {
    return fenced.isEmpty() && unordered.isEmpty();
  }

  private void requireNotEnded() {
    Supplier<RuntimeException> cause = endCause;
    if (cause != null) {
      throw cause.get();
    }
  }
}
