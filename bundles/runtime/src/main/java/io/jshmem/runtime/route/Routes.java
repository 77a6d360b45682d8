package io.jshmem.runtime.route;

import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Atomics;
import io.jshmem.spi.Route;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routes to all PEs, and who performs atomics on them. Thread-safe. */
public final class Routes {
  /** A route, and the name of the transport that gave it. */
  public record Choice(String transport, Route route) {}

  private final Peer[] peers;

  /** The peers that are not mapped. Where there is none, a fence or a quiet is one instruction. */
  private final Peer[] distant;

  // Set once, before the program has any thread here; the component needs the routes to open.
  private @Nullable Atomics atomics;
  private boolean inlinesAtomics;

  public Routes(List<Choice> choices) {
    peers = new Peer[choices.size()];
    Arrays.setAll(
        peers, pe -> new Peer(pe, this, choices.get(pe).transport(), choices.get(pe).route()));
    distant = Arrays.stream(peers).filter(peer -> peer.mapped() == null).toArray(Peer[]::new);
  }

  public void use(Atomics component) {
    atomics = component;
    inlinesAtomics = component.isProcessorOnMapped();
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

  public void fence() {
    VarHandle.releaseFence();
    for (Peer peer : distant) {
      peer.fence();
    }
  }

  public void quiet() {
    quietDistant();
    VarHandle.fullFence();
  }

  public void quietDistant() {
    for (Peer peer : distant) {
      peer.quiet();
    }
  }
}
