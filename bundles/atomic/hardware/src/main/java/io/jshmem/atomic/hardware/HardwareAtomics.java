package io.jshmem.atomic.hardware;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Atomics;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Route;
import io.jshmem.spi.WordBatch;
import io.jshmem.spi.support.Words;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The processor's atomics where the word is mapped, and the transport's elsewhere. */
record HardwareAtomics(Pe self) implements Atomics {

  @Override
  public boolean isProcessorOnMapped() {
    return true;
  }

  @Override
  public long apply(
      int pe, AtomicOperation operation, long offset, int width, long operand, long expected) {
    return switch (self.window(pe).route()) {
      case Route.Mapped mapped ->
          Words.atomic(mapped.memory(), operation, offset, width, operand, expected);
      case Endpoint endpoint -> endpoint.atomic(operation, offset, width, operand, expected);
    };
  }

  @Override
  public void start(
      int pe,
      AtomicOperation operation,
      long offset,
      int width,
      long operand,
      long expected,
      @Nullable LongConsumer result) {
    if (self.window(pe).route() instanceof Endpoint endpoint) {
      endpoint.startAtomic(operation, offset, width, operand, expected, result);
    } else {
      Atomics.super.start(pe, operation, offset, width, operand, expected, result);
    }
  }

  @Override
  public void start(int pe, WordBatch batch) {
    switch (self.window(pe).route()) {
      case Route.Mapped mapped -> Words.write(mapped.memory(), batch);
      case Endpoint endpoint -> endpoint.startWrites(batch);
    }
  }
}
