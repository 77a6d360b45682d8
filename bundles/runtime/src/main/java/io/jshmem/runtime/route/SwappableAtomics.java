package io.jshmem.runtime.route;

import io.jshmem.ShmemException;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Atomics;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.WordBatch;
import java.time.Duration;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Atomics whose component can change in a running job. Two components are not atomic with respect
 * to each other, so every PE counts its atomics in flight and drains them before the change.
 */
public final class SwappableAtomics implements Atomics {
  private record Epoch(Atomics atomics, InFlightCounter inFlight) {}

  private volatile Epoch epoch;

  public SwappableAtomics(Atomics first) {
    epoch = new Epoch(first, new InFlightCounter());
  }

  /** Blocks new atomics until {@link #resume}, and waits for those in flight. */
  public void hold(Duration timeout) {
    epoch.inFlight.close();
    if (!epoch.inFlight.drain(Deadline.after(timeout))) {
      throw new ShmemException("an atomic did not end in time (route.timeout)");
    }
  }

  public void resume(Atomics next) {
    Epoch last = epoch;
    epoch = new Epoch(next, new InFlightCounter());
    last.inFlight.markReplaced();
  }

  @Override
  public boolean isProcessorOnMapped() {
    return false;
  }

  @Override
  public long apply(
      int pe, AtomicOperation operation, long offset, int width, long operand, long expected) {
    Epoch used = enter();
    try {
      return used.atomics.apply(pe, operation, offset, width, operand, expected);
    } finally {
      used.inFlight.leave();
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
    Epoch used = enter();
    try {
      used.atomics.start(pe, operation, offset, width, operand, expected, result);
    } finally {
      used.inFlight.leave();
    }
  }

  @Override
  public void start(int pe, WordBatch batch) {
    Epoch used = enter();
    try {
      used.atomics.start(pe, batch);
    } finally {
      used.inFlight.leave();
    }
  }

  private Epoch enter() {
    Epoch current = epoch;
    while (!current.inFlight.enter()) {
      current.inFlight.awaitReplacement(Long.MAX_VALUE);
      current = epoch;
    }
    return current;
  }
}
