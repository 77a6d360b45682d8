package io.jshmem.spml.delayed;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.support.Words;
import java.lang.foreign.MemorySegment;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A route to mapped memory on which writes wait in a queue, and reads overtake them. */
record DelayedEndpoint(MemorySegment memory, DelayedNetwork.TargetQueue queue, boolean hasAtomics)
    implements Endpoint {
  @Override
  public void put(long offset, MemorySegment source) {
    startPut(offset, MemorySegment.ofArray(source.toArray(JAVA_BYTE)));
  }

  @Override
  public void startPut(long offset, MemorySegment source) {
    queue.add(() -> MemorySegment.copy(source, 0, memory, offset, source.byteSize()));
  }

  @Override
  public void get(long offset, MemorySegment into) {
    MemorySegment.copy(memory, offset, into, 0, into.byteSize());
  }

  @Override
  public void startGet(long offset, MemorySegment into) {
    queue.add(() -> get(offset, into));
  }

  @Override
  public void store(long offset, int width, long bits) {
    queue.add(() -> Words.store(memory, offset, width, bits));
  }

  @Override
  public long load(long offset, int width) {
    return Words.load(memory, offset, width);
  }

  @Override
  public long atomic(
      AtomicOperation operation, long offset, int width, long operand, long expected) {
    queue.applyFenced();
    return apply(operation, offset, width, operand, expected);
  }

  @Override
  public void startAtomic(
      AtomicOperation operation,
      long offset,
      int width,
      long operand,
      long expected,
      @Nullable LongConsumer result) {
    queue.add(
        () -> {
          long before = apply(operation, offset, width, operand, expected);
          if (result != null) {
            result.accept(before);
          }
        });
  }

  @Override
  public void fence() {
    queue.fence();
  }

  @Override
  public void quiet() {
    queue.applyAll();
  }

  /** Does nothing, so that the tests show that every wait also ends without a wake-up. */
  @Override
  public void wake(boolean force) {}

  private long apply(
      AtomicOperation operation, long offset, int width, long operand, long expected) {
    if (!hasAtomics) {
      throw new AssertionError("an atomic was issued on a transport that has none");
    }
    return Words.atomic(memory, operation, offset, width, operand, expected);
  }
}
