package io.jshmem.runtime.route;

import io.jshmem.runtime.wait.Doorbell;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.support.Words;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** A mapping as an endpoint, for calls that race with a swap, and for counting mapped traffic. */
public record MappedEndpoint(MemorySegment memory) implements Endpoint {
  @Override
  public void put(long offset, MemorySegment source) {
    MemorySegment.copy(source, 0, memory, offset, source.byteSize());
  }

  @Override
  public void get(long offset, MemorySegment into) {
    MemorySegment.copy(memory, offset, into, 0, into.byteSize());
  }

  @Override
  public void store(long offset, int width, long bits) {
    Words.store(memory, offset, width, bits);
  }

  @Override
  public long load(long offset, int width) {
    return Words.load(memory, offset, width);
  }

  @Override
  public boolean hasAtomics() {
    return true;
  }

  @Override
  public long atomic(
      AtomicOperation operation, long offset, int width, long operand, long expected) {
    return Words.atomic(memory, operation, offset, width, operand, expected);
  }

  @Override
  public void fence() {
    VarHandle.releaseFence();
  }

  @Override
  public void quiet() {
    VarHandle.fullFence();
  }

  @Override
  public void wake(boolean force) {
    if (force) {
      Doorbell.requestProgress(memory);
    } else {
      Doorbell.ring(memory);
    }
  }
}
