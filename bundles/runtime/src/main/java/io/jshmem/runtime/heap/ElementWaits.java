package io.jshmem.runtime.heap;

import static java.util.Objects.requireNonNull;

import io.jshmem.Compare;
import io.jshmem.WaitInterruptedException;
import io.jshmem.Watch;
import io.jshmem.runtime.type.Element;
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Dependency;
import io.jshmem.spi.Wait;
import io.jshmem.spi.support.Words;
import java.lang.foreign.MemorySegment;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;

/** Tests and waits on single elements of this PE's own part. Values are given as {@code Bits}. */
final class ElementWaits {
  private final PartView part;
  private final Element element;
  private final WaitEngine engine;

  ElementWaits(PartView part) {
    this.part = part;
    this.element = part.allocation.element;
    this.engine = part.context.pe().waits();
  }

  /** Reads with acquire ordering, so that writes ordered before the value are visible too. */
  long load(long index) {
    return Words.load(segment(), part.offset(index, 1), element.width());
  }

  MemorySegment segment() {
    return requireNonNull(part.resolve());
  }

  boolean test(long index, Compare compare, long bits) {
    return element.test(load(index), compare, bits);
  }

  /** Idles between two polls of an element. The first attempts are brief and allocate nothing. */
  void pause(int attempt, long index, Compare compare, long bits) {
    if (!engine.pause(attempt, Deadline.ON_INTERRUPT)) {
      awaitElement(index, compare, bits, Deadline.ON_INTERRUPT);
    }
  }

  boolean awaitElement(long index, Compare compare, long bits, Deadline deadline) {
    Supplier<String> subject =
        () ->
            "element %s of %s to be %s %s; it is %s"
                .formatted(
                    index,
                    part.allocation,
                    compare,
                    element.format(bits),
                    element.format(load(index)));
    return await(() -> test(index, compare, bits), subject, deadline);
  }

  Watch watch(long index, int count, Compare compare, IntToLongFunction values) {
    segment();
    part.offset(index, count);
    requireNonNull(compare, "compare");
    IntPredicate holds = i -> test(index + i, compare, values.applyAsLong(i));
    Supplier<String> subject =
        () ->
            "%s elements from %s of %s to be %s their values"
                .formatted(count, index, part.allocation, compare);
    return new ElementWatch(this, count, holds, _ -> true, subject);
  }

  /** Returns false if the time runs out, and throws if the thread is interrupted. */
  boolean await(BooleanSupplier condition, Supplier<String> description, Deadline deadline) {
    Wait wait =
        new Wait() {
          @Override
          public boolean isOver() {
            return condition.getAsBoolean();
          }

          @Override
          public Dependency dependency() {
            return Dependency.ANY_PE;
          }

          @Override
          public String describe() {
            return description.get() + part.allocation.heap.presence.describeGonePes();
          }
        };
    if (engine.await(wait, deadline)) {
      return true;
    }
    if (Thread.currentThread().isInterrupted()) {
      throw new WaitInterruptedException("interrupted while waiting for " + wait.describe());
    }
    return false;
  }
}
