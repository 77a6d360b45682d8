package io.jshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jshmem.runtime.route.MappedEndpoint;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.ReroutedException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** A transport's endpoint whose writes take effect as late as the contract allows. */
public final class FakeEndpoint implements Endpoint {
  private final Endpoint target;
  private final List<Consumer<Endpoint>> outstanding = new ArrayList<>();
  private final List<String> signals = new ArrayList<>();
  private boolean handedOver;
  private boolean abandoned;

  public FakeEndpoint(MemorySegment region) {
    target = new MappedEndpoint(region);
  }

  /** Returns the fences, quiets and wake-ups so far. */
  public synchronized List<String> signals() {
    return List.copyOf(signals);
  }

  public synchronized boolean isAbandoned() {
    return abandoned;
  }

  @Override
  public void put(long offset, MemorySegment source) {
    MemorySegment copy = MemorySegment.ofArray(source.toArray(JAVA_BYTE));
    defer(to -> to.put(offset, copy));
  }

  @Override
  public void store(long offset, int width, long bits) {
    defer(to -> to.store(offset, width, bits));
  }

  @Override
  public void startGet(long offset, MemorySegment into) {
    defer(to -> to.get(offset, into));
  }

  @Override
  public void startAtomic(
      AtomicOperation operation,
      long offset,
      int width,
      long operand,
      long expected,
      LongConsumer result) {
    defer(to -> to.startAtomic(operation, offset, width, operand, expected, result));
  }

  @Override
  public synchronized void get(long offset, MemorySegment into) {
    requireCurrent();
    target.get(offset, into);
  }

  @Override
  public synchronized long load(long offset, int width) {
    requireCurrent();
    return target.load(offset, width);
  }

  @Override
  public boolean hasAtomics() {
    return true;
  }

  @Override
  public synchronized long atomic(
      AtomicOperation operation, long offset, int width, long operand, long expected) {
    requireCurrent();
    return target.atomic(operation, offset, width, operand, expected);
  }

  @Override
  public synchronized void fence() {
    signals.add("fence");
  }

  @Override
  public synchronized void quiet() {
    requireCurrent();
    signals.add("quiet");
    sendOutstanding(target);
  }

  @Override
  public synchronized void wake(boolean force) {
    signals.add(force ? "forced wake" : "wake");
  }

  @Override
  public synchronized void handOver(Endpoint next) {
    handedOver = true;
    sendOutstanding(next);
  }

  @Override
  public synchronized void abandon(Supplier<RuntimeException> cause) {
    abandoned = true;
    outstanding.clear();
  }

  private synchronized void defer(Consumer<Endpoint> operation) {
    requireCurrent();
    outstanding.add(operation);
  }

  private void sendOutstanding(Endpoint to) {
    outstanding.forEach(operation -> operation.accept(to));
    outstanding.clear();
  }

  private void requireCurrent() {
    if (handedOver) {
      throw new ReroutedException();
    }
  }
}
