package io.jshmem.runtime.route;

import static java.util.Objects.requireNonNull;

import io.jshmem.runtime.config.Parameters;
import io.jshmem.spi.Atomics;
import io.jshmem.spi.Job;
import io.jshmem.spi.Route;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The routes to all PEs, and who performs atomics on them. Thread-safe. */
public final class Routes {
  private final Peer[] peers;

  /** Null where no job is left after a failure that a quiet could report. */
  private final @Nullable Debts debts;

  /** The peers that are not mapped. Where there is none, a fence or a quiet is one instruction. */
  private volatile Peer[] distant;

  private volatile boolean hasSevered;
  private volatile Runnable unbindViews = () -> {};
  private volatile IntConsumer onStranded = _ -> {};

  // Set once, before the program has any thread here; the component needs the routes to open.
  private @Nullable Atomics atomics;
  private boolean inlinesAtomics;

  /** Creates them with no route but that of this PE to itself. */
  public Routes(Job job, IntFunction<Optional<MemorySegment>> mappings, Optional<Debts> debts) {
    this.debts = debts.orElse(null);
    Duration deadline = job.get(Parameters.ROUTE_TIMEOUT);
    peers = new Peer[job.size()];
    Arrays.setAll(
        peers,
        pe ->
            new Peer(
                pe,
                this,
                new Gate(pe, deadline, other -> onStranded.accept(other)),
                mappings.apply(pe)));
    distant = peers;
    Leg.Origin own = new Leg.Origin("self", 0, "", false);
    swap(Map.of(job.pe(), new Leg(own, new Route.Mapped(mappings.apply(job.pe()).orElseThrow()))));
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

  /** Sets who is told of a PE to which a call has waited in vain for a transport. */
  public void whenStranded(IntConsumer action) {
    onStranded = action;
  }

  public Atomics atomics() {
    return requireNonNull(atomics);
  }

  public boolean inlinesAtomics() {
    return inlinesAtomics;
  }

  public Peer to(int pe) {
    return peers[pe];
  }

  public Stream<Peer> all() {
    return Arrays.stream(peers);
  }

  public boolean areAllMapped() {
    return distant.length == 0;
  }

  /**
   * Returns whether an access or an atomic may have to wait for another PE, which may be paused.
   */
  public boolean mayBlock() {
    for (Peer peer : distant) {
      if (!peer.isSevered()) {
        return true;
      }
    }
    return !inlinesAtomics;
  }

  /** Gives these PEs new legs. For one thread at a time. */
  public void swap(Map<Integer, Leg> legs) {
    // No call may take a new endpoint while a later one could still overtake it through a mapping.
    boolean unmapped = false;
    for (Map.Entry<Integer, Leg> next : legs.entrySet()) {
      unmapped |= next.getValue().direct == null && peers[next.getKey()].unmap();
    }
    if (unmapped) {
      findDistant();
      unbindViews.run();
    }
    legs.forEach((pe, leg) -> peers[pe].junction().swapTo(leg));
    findDistant();
  }

  /** Makes all calls to a failed PE throw, blocked ones and those through views too. */
  public void sever(int pe, Supplier<RuntimeException> cause) {
    hasSevered = true;
    peers[pe].sever(cause);
    findDistant();
    unbindViews.run();
  }

  /** Undoes {@link #sever}, for a PE that has returned. */
  public void reconnect(int pe, Optional<MemorySegment> mapping, Leg leg) {
    peers[pe].reconnect(mapping, leg);
    findDistant();
  }

  /** After a quiet of some PEs: throws if one of them has failed with operations of this thread. */
  public void settleDebts(IntPredicate pes) {
    if (debts != null) {
      debts.settle(pes);
    }
  }

  boolean hasSevered() {
    return hasSevered;
  }

  void noteDebt(Gate gate) {
    if (debts != null) {
      gate.noteDebt(debts);
    }
  }

  public void fence() {
    VarHandle.releaseFence();
    for (Peer peer : distant) {
      peer.fenceUnlessFailed();
    }
  }

  public void quiet() {
    quietDistant();
    VarHandle.fullFence();
    settleDebts(_ -> true);
  }

  public void quietDistant() {
    for (Peer peer : distant) {
      peer.quietUnlessFailed();
    }
  }

  private synchronized void findDistant() {
    distant = all().filter(peer -> peer.mapped() == null).toArray(Peer[]::new);
  }
}
