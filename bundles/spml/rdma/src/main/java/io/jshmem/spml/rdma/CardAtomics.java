package io.jshmem.spml.rdma;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Atomics;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Pe;
import io.jshmem.spi.ReroutedException;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Sends every atomic over rdma, those on this PE's own memory too. */
record CardAtomics(Pe self, RdmaComponent rdma) implements Atomics {
  @Override
  public boolean isProcessorOnMapped() {
    return false;
  }

  @Override
  public long apply(
      int pe, AtomicOperation operation, long offset, int width, long operand, long expected) {
    if (UcpEndpoint.opcode(operation) >= 0) {
      return perform(pe, operation, offset, width, operand, expected);
    }
    for (long before = perform(pe, AtomicOperation.FETCH, offset, width, 0, 0); ; ) {
      long after = operation.apply(before, width, operand, expected);
      long found =
          after == before
              ? before
              : perform(pe, AtomicOperation.COMPARE_SWAP, offset, width, after, before);
      if (found == before) {
        return before;
      }
      before = found;
    }
  }

  private long perform(
      int pe, AtomicOperation operation, long offset, int width, long operand, long expected) {
    while (true) {
      Endpoint route =
          self.window(pe).route() instanceof Endpoint endpoint && pe != self.job().pe()
              ? endpoint
              : rdma.loopback(self.job());
      try {
        return route.atomic(operation, offset, width, operand, expected);
      } catch (ReroutedException _) {
        // A change of its settings has replaced the transport, and the atomic has had no effect.
      }
    }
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
    if (self.window(pe).route() instanceof Endpoint endpoint
        && pe != self.job().pe()
        && UcpEndpoint.opcode(operation) >= 0) {
      endpoint.startAtomic(operation, offset, width, operand, expected, result);
    } else {
      Atomics.super.start(pe, operation, offset, width, operand, expected, result);
    }
  }
}
