package io.jshmem.runtime.route;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.spi.Atomics;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Job;
import io.jshmem.spi.Route;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routes to all PEs, and who performs atomics on them. Thread-safe. */
public final class Routes {
  private final Job job;
  private final PeerWindow[] peers;

  /** Null if any failure aborts the job, so that no quiet has lost writes to report. */
  final @Nullable UnconfirmedWrites unconfirmedWrites;

  /** The peers that are not mapped. If there are none, a fence or a quiet is one instruction. */
  private volatile PeerWindow[] unmapped;

  private volatile boolean hasFailedPeer;
  private volatile Runnable unbindViews = () -> {};
  private volatile IntConsumer onUnreachable = _ -> {};

  // Set once, before the program runs. Not final, as the component needs the routes to open.
  private @Nullable Atomics atomics;
  private boolean inlinesAtomics;

  /** At first only this PE has a route, to itself. */
  public Routes(
      Job job,
      IntFunction<Optional<MemorySegment>> mappings,
      @Nullable UnconfirmedWrites unconfirmedWrites) {
    this.job = job;
    this.unconfirmedWrites = unconfirmedWrites;
    Duration timeout = job.get(Parameters.ROUTE_TIMEOUT);
    IntConsumer unreachable = pe -> onUnreachable.accept(pe);
    peers = new PeerWindow[job.size()];
    for (int pe = 0; pe < peers.length; pe++) {
      SwitchableEndpoint endpoint = new SwitchableEndpoint(pe, timeout, unreachable);
      peers[pe] = new PeerWindow(pe, this, endpoint, mappings.apply(pe));
    }
    unmapped = peers;
    Route own = new Route.Mapped(mappings.apply(job.pe()).orElseThrow());
    swap(Map.of(job.pe(), new RouteEpoch(new RouteEpoch.Origin("self", 0, "", false), own)));
  }

  public void use(Atomics component) {
    atomics = component;
    inlinesAtomics = component.isProcessorOnMapped();
  }

  /** Sets how the views of arrays are made to ask for their PE's mapping again. */
  public void unbindViewsBy(Runnable action) {
    unbindViews = action;
  }

  /** Sends the views that may no longer use their mappings back to their slow path. */
  public void unbindViews() {
    unbindViews.run();
  }

  /** Sets the action for a PE to which a call has found no transport within the timeout. */
  public void whenUnreachable(IntConsumer action) {
    onUnreachable = action;
  }

  public Atomics atomics() {
    return requireNonNull(atomics);
  }

  public boolean inlinesAtomics() {
    return inlinesAtomics;
  }

  public PeerWindow to(int pe) {
    return peers[pe];
  }

  public Stream<PeerWindow> all() {
    return Arrays.stream(peers);
  }

  public boolean areAllMapped() {
    return unmapped.length == 0;
  }

  /**
   * Returns whether an access or an atomic may have to wait for another PE, which may be paused.
   */
  public boolean mayBlock() {
    for (PeerWindow peer : unmapped) {
      if (!peer.hasFailed()) {
        return true;
      }
    }
    return !inlinesAtomics;
  }

  /** Gives these PEs new epochs. For one thread at a time. */
  public void swap(Map<Integer, RouteEpoch> epochs) {
    // Unmap first, or an access through a mapping could overtake an earlier call on a new endpoint.
    boolean unmapped = false;
    for (Map.Entry<Integer, RouteEpoch> next : epochs.entrySet()) {
      unmapped |= next.getValue().direct == null && peers[next.getKey()].unmap();
    }
    if (unmapped) {
      findUnmapped();
      unbindViews.run();
    }
    epochs.forEach((pe, epoch) -> peers[pe].switcher().swapTo(epoch));
    findUnmapped();
  }

  /** Makes all calls to a failed PE throw, blocked ones and those through views too. */
  public void markFailed(int pe, Supplier<RuntimeException> cause) {
    hasFailedPeer = true;
    peers[pe].markFailed(cause);
    findUnmapped();
    unbindViews.run();
  }

  /** Undoes {@link #markFailed}, for a PE that has rejoined. */
  public void reconnect(int pe, Optional<MemorySegment> mapping, RouteEpoch epoch) {
    peers[pe].reconnect(mapping, epoch);
    findUnmapped();
  }

  /** After a quiet: throws if one of these PEs failed before it confirmed this thread's writes. */
  public void reportLostWrites(IntPredicate pes) {
    if (unconfirmedWrites != null) {
      unconfirmedWrites.report(pes);
    }
  }

  boolean hasFailedPeer() {
    return hasFailedPeer;
  }

  public void fence() {
    VarHandle.releaseFence();
    for (PeerWindow peer : unmapped) {
      peer.fenceUnlessFailed();
    }
  }

  public void quiet() {
    quietUnmapped();
    VarHandle.fullFence();
    reportLostWrites(_ -> true);
  }

  public void quietUnmapped() {
    for (PeerWindow peer : unmapped) {
      // Each quiet ends with a fence, which an idle peer should not add to a mapped put's.
      if (peer.needsQuiet()) {
        peer.quietUnlessFailed();
      }
    }
  }

  /** Like {@link #quietUnmapped}, but need not complete what earlier collectives have sent. */
  public void quietBeforeBarrier() {
    for (PeerWindow peer : unmapped) {
      if (peer.hasIncompleteOperations()) {
        peer.quietUnlessFailed();
      }
    }
  }

  /** Stores a word for the runtime on every peer that can be reached, and wakes that peer. */
  public void storeOnAllPeers(long offset, long value) {
    forEachPeer(
        endpoint -> {
          endpoint.store(offset, Long.BYTES, value);
          endpoint.wake(false);
        });
    forEachPeer(Endpoint::quiet);
  }

  /** Makes calls of the runtime to a PE, unless it cannot be reached. */
  public void tell(int pe, Consumer<Endpoint> calls) {
    try {
      peers[pe].switcher().controlEndpoint().ifPresent(calls);
    } catch (ShmemException | IllegalStateException e) {
      job.log(System.Logger.Level.DEBUG, "cannot tell PE " + pe + ": " + e.getMessage());
    }
  }

  private void forEachPeer(Consumer<Endpoint> calls) {
    IntStream.range(0, peers.length).filter(pe -> pe != job.pe()).forEach(pe -> tell(pe, calls));
  }

  private synchronized void findUnmapped() {
    unmapped = all().filter(peer -> peer.mapped() == null).toArray(PeerWindow[]::new);
  }
}
