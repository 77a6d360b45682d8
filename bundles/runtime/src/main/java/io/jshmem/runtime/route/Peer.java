package io.jshmem.runtime.route;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.memory.Copies;
import io.jshmem.runtime.wait.Doorbell;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Route;
import io.jshmem.spi.Window;
import io.jshmem.spi.support.Words;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The route to one PE, and the operations on it. A mapped route is tested for first, and costs no
 * call.
 */
public final class Peer implements Window {
  private static final VarHandle LONG = JAVA_LONG.varHandle();

  private final int pe;
  private final Routes routes;
  private final Gate gate;
  private final Junction junction;

  // Both are null unless the present leg is a mapping that needs no call.
  private volatile Route.@Nullable Mapped route;
  private volatile @Nullable MemorySegment direct;

  private volatile boolean severed;

  Peer(int pe, Routes routes, Gate gate, Optional<MemorySegment> mapping) {
    this.pe = pe;
    this.routes = routes;
    this.gate = gate;
    this.junction = new Junction(gate, mapping, this::followLeg);
  }

  public int pe() {
    return pe;
  }

  public Junction junction() {
    return junction;
  }

  public String transport() {
    return severed ? "none" : gate.leg().origin().transport();
  }

  boolean isSevered() {
    return severed;
  }

  /** Waits for a transport if there is none, and throws with no harm done if none comes in time. */
  public void requireRoute() {
    gate.requireRoute();
  }

  /** Makes calls wait at the gate for the next leg. Returns whether they went through a mapping. */
  synchronized boolean unmap() {
    boolean wasMapped = direct != null;
    if (wasMapped) {
      gate.leg().turnstile.shut();
      route = null;
      direct = null;
    }
    return wasMapped;
  }

  /** Makes every call throw, those through a mapping too. */
  synchronized void sever(Supplier<RuntimeException> cause) {
    severed = true;
    junction.remap(Optional.empty());
    junction.abandon(cause);
    followLeg();
  }

  synchronized void reconnect(Optional<MemorySegment> mapping, Leg leg) {
    junction.remap(mapping);
    gate.reopen(leg);
    severed = false;
    followLeg();
  }

  /**
   * Notes that the calling thread has issued an operation of the program that only a quiet
   * completes.
   */
  public void noteDebt() {
    routes.noteDebt(gate);
  }

  /** Like {@link #quiet}, but passes over a PE that has failed; see {@link Routes#settleDebts}. */
  public void quietUnlessFailed() {
    try {
      quiet();
    } catch (PeerFailedException e) {
      forgive(e);
    }
  }

  void fenceUnlessFailed() {
    try {
      fence();
    } catch (PeerFailedException e) {
      forgive(e);
    }
  }

  private void forgive(PeerFailedException failure) {
    // Only a job that goes on severs a route.
    if (!routes.hasSevered()) {
      throw failure;
    }
  }

  private synchronized void followLeg() {
    Route.Mapped mapped = severed ? null : gate.leg().direct;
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
    return mapped != null ? mapped : gate;
  }

  @Override
  public long load(long offset) {
    MemorySegment memory = direct;
    return memory != null
        ? (long) LONG.getAcquire(Words.exact(memory), offset)
        : gate.load(offset, Long.BYTES);
  }

  @Override
  public long load(long offset, int width) {
    MemorySegment memory = direct;
    return memory != null ? Words.load(memory, offset, width) : gate.load(offset, width);
  }

  @Override
  public void store(long offset, long value) {
    MemorySegment memory = direct;
    if (memory != null) {
      LONG.setOpaque(Words.exact(memory), offset, value);
    } else {
      gate.store(offset, Long.BYTES, value);
    }
  }

  @Override
  public void store(long offset, int width, long bits) {
    MemorySegment memory = direct;
    if (memory != null) {
      Words.store(memory, offset, width, bits);
    } else {
      gate.store(offset, width, bits);
    }
  }

  @Override
  public void publish(long offset, long value) {
    MemorySegment memory = direct;
    if (memory != null) {
      LONG.setRelease(Words.exact(memory), offset, value);
    } else {
      fence();
      gate.store(offset, Long.BYTES, value);
    }
  }

  @Override
  public void put(long offset, MemorySegment source, long sourceOffset, long bytes) {
    MemorySegment memory = direct;
    if (memory != null) {
      Copies.put(source, sourceOffset, memory, offset, bytes);
    } else {
      gate.put(offset, source.asSlice(sourceOffset, bytes));
    }
  }

  @Override
  public void get(long offset, MemorySegment into, long intoOffset, long bytes) {
    MemorySegment memory = direct;
    if (memory != null) {
      Copies.get(memory, offset, into, intoOffset, bytes);
    } else {
      gate.get(offset, into.asSlice(intoOffset, bytes));
    }
  }

  public void startPut(long offset, MemorySegment source) {
    if (direct != null) {
      put(offset, source, 0, source.byteSize());
    } else {
      gate.startPut(offset, source);
    }
  }

  public void startGet(long offset, MemorySegment into) {
    if (direct != null) {
      get(offset, into, 0, into.byteSize());
    } else {
      gate.startGet(offset, into);
    }
  }

  public void fence() {
    VarHandle.releaseFence();
    if (direct == null) {
      gate.fence();
    }
  }

  @Override
  public void quiet() {
    if (direct == null) {
      gate.quiet();
    }
    VarHandle.fullFence();
  }

  @Override
  public void wake() {
    MemorySegment memory = direct;
    if (memory != null) {
      Doorbell.ring(memory);
    } else {
      wakeThroughGate();
    }
  }

  @Override
  public void requestProgress() {
    MemorySegment memory = direct;
    if (memory != null) {
      Doorbell.requestProgress(memory);
    } else {
      gate.wake(true);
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

  private void wakeThroughGate() {
    try {
      gate.wake(false);
    } catch (PeerFailedException e) {
      forgive(e);
    }
  }

  private long atomic(AtomicOperation operation, long offset, long operand, long expected) {
    return routes.atomics().apply(pe, operation, offset, Long.BYTES, operand, expected);
  }
}
