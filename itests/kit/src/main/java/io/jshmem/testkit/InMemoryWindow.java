package io.jshmem.testkit;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Route;
import io.jshmem.spi.Window;
import io.jshmem.spi.support.Words;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** One PE's window on another's region. Nobody sleeps, so a wake-up does nothing. */
final class InMemoryWindow implements Window {
  private final InMemoryJob job;
  private final InMemoryPe origin;
  private final int target;
  private final boolean delayed;

  InMemoryWindow(InMemoryJob job, InMemoryPe origin, int target) {
    this.job = job;
    this.origin = origin;
    this.target = target;
    this.delayed = job.delivery() == Delivery.DELAYED && target != origin.number;
  }

  @Override
  public long load(long offset) {
    return load(offset, Long.BYTES);
  }

  @Override
  public long load(long offset, int width) {
    return Words.load(access(), offset, width);
  }

  @Override
  public void store(long offset, long value) {
    store(offset, Long.BYTES, value);
  }

  @Override
  public void store(long offset, int width, long bits) {
    MemorySegment region = access();
    write(false, width, () -> Words.store(region, offset, width, bits));
  }

  @Override
  public void publish(long offset, long value) {
    MemorySegment region = access();
    write(true, Long.BYTES, () -> Words.store(region, offset, Long.BYTES, value));
  }

  @Override
  public void put(long offset, MemorySegment source, long sourceOffset, long bytes) {
    MemorySegment into = access().asSlice(offset, bytes);
    MemorySegment data = source.asSlice(sourceOffset, bytes);
    MemorySegment sent = delayed ? MemorySegment.ofArray(data.toArray(JAVA_BYTE)) : data;
    write(false, bytes, () -> into.copyFrom(sent));
  }

  @Override
  public void get(long offset, MemorySegment into, long intoOffset, long bytes) {
    MemorySegment.copy(access(), offset, into, intoOffset, bytes);
  }

  @Override
  public void quiet() {
    access();
    job.puts().land(origin.number, target);
    VarHandle.fullFence();
  }

  @Override
  public void wake() {
    job.count(origin.number, target, 0, 1);
  }

  @Override
  public void requestProgress() {
    access();
    job.pe(target).onProgressRequest.run();
  }

  @Override
  public long swap(long offset, long value) {
    return Words.atomic(access(), AtomicOperation.SWAP, offset, Long.BYTES, value, 0);
  }

  @Override
  public long compareSwap(long offset, long expected, long value) {
    return Words.atomic(
        access(), AtomicOperation.COMPARE_SWAP, offset, Long.BYTES, value, expected);
  }

  @Override
  public long fetchAdd(long offset, long value) {
    return Words.atomic(access(), AtomicOperation.ADD, offset, Long.BYTES, value, 0);
  }

  @Override
  public @Nullable MemorySegment mapped() {
    InMemoryPe pe = job.pe(target);
    return delayed || pe.state == InMemoryPe.State.DEAD ? null : pe.region();
  }

  @Override
  public Route route() {
    MemorySegment region = mapped();
    return region != null ? new Route.Mapped(region) : new AsEndpoint();
  }

  private MemorySegment access() {
    origin.beforeOperation();
    InMemoryPe pe = job.pe(target);
    if (pe.state == InMemoryPe.State.DEAD) {
      throw origin.gone(target, "an access to its memory");
    }
    return pe.region();
  }

  private void write(boolean ordered, long bytes, Runnable effect) {
    job.count(origin.number, target, bytes, 0);
    if (delayed) {
      job.puts().add(origin.number, target, ordered, effect);
    } else {
      effect.run();
    }
  }

  private final class AsEndpoint implements Endpoint {
    @Override
    public void put(long offset, MemorySegment source) {
      InMemoryWindow.this.put(offset, source, 0, source.byteSize());
    }

    @Override
    public void get(long offset, MemorySegment into) {
      InMemoryWindow.this.get(offset, into, 0, into.byteSize());
    }

    @Override
    public void store(long offset, int width, long bits) {
      InMemoryWindow.this.store(offset, width, bits);
    }

    @Override
    public long load(long offset, int width) {
      return InMemoryWindow.this.load(offset, width);
    }

    @Override
    public boolean hasAtomics() {
      return true;
    }

    @Override
    public long atomic(
        AtomicOperation operation, long offset, int width, long operand, long expected) {
      return Words.atomic(access(), operation, offset, width, operand, expected);
    }

    @Override
    public void fence() {
      quiet();
    }

    @Override
    public void quiet() {
      InMemoryWindow.this.quiet();
    }

    @Override
    public void wake(boolean force) {}
  }
}
