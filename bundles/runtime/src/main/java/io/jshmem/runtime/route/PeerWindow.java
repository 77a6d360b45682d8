package io.jshmem.runtime.route;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.memory.BulkCopy;
import io.jshmem.runtime.wait.Doorbell;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Route;
import io.jshmem.spi.Window;
import io.jshmem.spi.support.Words;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The operations on one PE's region. Each tests for a mapped route first, which needs no call. */
public final class PeerWindow implements Window {
  private static final VarHandle LONG = JAVA_LONG.varHandle();

  private final int pe;
  private final Routes routes;
  private final SwitchableEndpoint endpoint;
  private final RouteSwitcher switcher;

  // Both are null unless the current epoch is a mapping that may be accessed directly.
  private volatile Route.@Nullable Mapped route;
  private volatile @Nullable MemorySegment direct;

  private volatile boolean failed;

  PeerWindow(int pe, Routes routes, SwitchableEndpoint endpoint, Optional<MemorySegment> mapping) {
    this.pe = pe;
    this.routes = routes;
    this.endpoint = endpoint;
    this.switcher = new RouteSwitcher(endpoint, mapping, this::followEpoch);
  }

  public int pe() {
    return pe;
  }

  /** Returns the route as calls, which work on a mapping too. */
  public Endpoint endpoint() {
    return endpoint;
  }

  public RouteSwitcher switcher() {
    return switcher;
  }

  public String transport() {
    return failed ? "none" : endpoint.epoch().origin().transport();
  }

  boolean hasFailed() {
    return failed;
  }

  /** Waits for a transport if there is none. If none comes in time, throws and changes nothing. */
  public void requireRoute() {
    endpoint.requireRoute();
  }

  /** Makes calls wait at the endpoint for the next epoch. Returns whether the route was mapped. */
  synchronized boolean unmap() {
    boolean wasMapped = direct != null;
    if (wasMapped) {
      endpoint.epoch().inFlight.close();
      route = null;
      direct = null;
    }
    return wasMapped;
  }

  /** Makes every call throw, those through a mapping too. */
  synchronized void markFailed(Supplier<RuntimeException> cause) {
    failed = true;
    switcher.remap(Optional.empty());
    switcher.abandon(cause);
    followEpoch();
  }

  synchronized void reconnect(Optional<MemorySegment> mapping, RouteEpoch epoch) {
    switcher.remap(mapping);
    endpoint.reopen(epoch);
    failed = false;
    followEpoch();
  }

  /** Records that the calling thread has issued an operation that only a quiet completes. */
  public void noteUnconfirmedWrite() {
    if (routes.unconfirmedWrites != null) {
      endpoint.noteUnconfirmedWrite(routes.unconfirmedWrites);
    }
  }

  /** Like {@link #quiet}, but skips a failed PE; see {@link Routes#reportLostWrites}. */
  public void quietUnlessFailed() {
    try {
      quiet();
    } catch (PeerFailedException e) {
      ignoreIfSurvivable(e);
    }
  }

  boolean needsQuiet() {
    return endpoint.needsQuiet();
  }

  /** Returns whether an operation other than a {@link #deliver} may be incomplete. */
  boolean hasIncompleteOperations() {
    return endpoint.hasIncompleteOperations();
  }

  void fenceUnlessFailed() {
    try {
      fence();
    } catch (PeerFailedException e) {
      ignoreIfSurvivable(e);
    }
  }

  private void ignoreIfSurvivable(PeerFailedException failure) {
    // Only a job that survives failures marks a peer as failed.
    if (!routes.hasFailedPeer()) {
      throw failure;
    }
  }

  private synchronized void followEpoch() {
    Route.Mapped mapped = failed ? null : endpoint.epoch().direct;
    route = mapped;
    direct = mapped == null ? null : mapped.memory();
  }

  @Override
  public @Nullable MemorySegment mapped() {
    return direct;
  }

  @Override
  public Route route() {
    Route mapped = route;
    return mapped != null ? mapped : endpoint;
  }

  @Override
  public long load(long offset) {
    MemorySegment memory = direct;
    return memory != null
        ? (long) LONG.getAcquire(Words.exact(memory), offset)
        : endpoint.load(offset, Long.BYTES);
  }

  @Override
  public long load(long offset, int width) {
    MemorySegment memory = direct;
    return memory != null ? Words.load(memory, offset, width) : endpoint.load(offset, width);
  }

  @Override
  public void store(long offset, long value) {
    MemorySegment memory = direct;
    if (memory != null) {
      LONG.setOpaque(Words.exact(memory), offset, value);
    } else {
      endpoint.store(offset, Long.BYTES, value);
    }
  }

  @Override
  public void store(long offset, int width, long bits) {
    MemorySegment memory = direct;
    if (memory != null) {
      Words.store(memory, offset, width, bits);
    } else {
      endpoint.store(offset, width, bits);
    }
  }

  @Override
  public void publish(long offset, long value) {
    MemorySegment memory = direct;
    if (memory != null) {
      LONG.setRelease(Words.exact(memory), offset, value);
    } else {
      fence();
      endpoint.store(offset, Long.BYTES, value);
    }
  }

  @Override
  public void put(long offset, MemorySegment source, long sourceOffset, long bytes) {
    MemorySegment memory = direct;
    if (memory != null) {
      BulkCopy.put(source, sourceOffset, memory, offset, bytes);
    } else {
      endpoint.put(offset, source.asSlice(sourceOffset, bytes));
    }
  }

  @Override
  public void get(long offset, MemorySegment into, long intoOffset, long bytes) {
    MemorySegment memory = direct;
    if (memory != null) {
      BulkCopy.get(memory, offset, into, intoOffset, bytes);
    } else {
      endpoint.get(offset, into.asSlice(intoOffset, bytes));
    }
  }

  @Override
  public void deliver(long offset, MemorySegment data, long flagOffset, long flag) {
    if (direct != null) {
      Window.super.deliver(offset, data, flagOffset, flag);
    } else {
      endpoint.deliver(offset, data, flagOffset, flag);
      wakeThroughEndpoint();
    }
  }

  public void startPut(long offset, MemorySegment source) {
    if (direct != null) {
      put(offset, source, 0, source.byteSize());
    } else {
      endpoint.startPut(offset, source);
    }
  }

  public void startGet(long offset, MemorySegment into) {
    if (direct != null) {
      get(offset, into, 0, into.byteSize());
    } else {
      endpoint.startGet(offset, into);
    }
  }

  public void fence() {
    VarHandle.releaseFence();
    if (direct == null) {
      endpoint.fence();
    }
  }

  @Override
  public void quiet() {
    if (direct == null) {
      endpoint.quiet();
    }
    VarHandle.fullFence();
  }

  @Override
  public void wake() {
    MemorySegment memory = direct;
    if (memory != null) {
      Doorbell.ring(memory);
    } else {
      wakeThroughEndpoint();
    }
  }

  @Override
  public void requestProgress() {
    MemorySegment memory = direct;
    if (memory != null) {
      Doorbell.requestProgress(memory);
    } else {
      endpoint.wake(true);
    }
  }

  @Override
  public long swap(long offset, long value) {
    MemorySegment memory = direct;
    return memory != null && routes.inlinesAtomics()
        ? (long) LONG.getAndSet(Words.exact(memory), offset, value)
        : atomic(AtomicOperation.SWAP, offset, value, 0);
  }

  @Override
  public long compareSwap(long offset, long expected, long value) {
    MemorySegment memory = direct;
    return memory != null && routes.inlinesAtomics()
        ? (long) LONG.compareAndExchange(Words.exact(memory), offset, expected, value)
        : atomic(AtomicOperation.COMPARE_SWAP, offset, value, expected);
  }

  @Override
  public long fetchAdd(long offset, long value) {
    MemorySegment memory = direct;
    return memory != null && routes.inlinesAtomics()
        ? (long) LONG.getAndAdd(Words.exact(memory), offset, value)
        : atomic(AtomicOperation.ADD, offset, value, 0);
  }

  private void wakeThroughEndpoint() {
    try {
      endpoint.wake(false);
    } catch (PeerFailedException e) {
      ignoreIfSurvivable(e);
    }
  }

  private long atomic(AtomicOperation operation, long offset, long operand, long expected) {
    return routes.atomics().apply(pe, operation, offset, Long.BYTES, operand, expected);
  }
}
