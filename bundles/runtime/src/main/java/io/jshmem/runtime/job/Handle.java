package io.jshmem.runtime.job;

import io.jshmem.Components;
import io.jshmem.Heap;
import io.jshmem.Membership;
import io.jshmem.Messages;
import io.jshmem.Shmem;
import io.jshmem.Team;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.route.Routes;
import org.jspecify.annotations.Nullable;

/** What one {@code Shmem.init()} returns: a share in a PE, which is given up once. */
final class Handle implements Shmem {
  private final JoinedPe joined;
  private final LocalPe pe;
  private final Routes routes;
  private final @Nullable Runnable release;
  private volatile boolean closed;

  /** Without a release, closing does nothing: the handle is a container's. */
  Handle(JoinedPe joined, @Nullable Runnable release) {
    this.joined = joined;
    this.pe = joined.pe;
    this.routes = pe.routes();
    this.release = release;
  }

  @Override
  public int myPe() {
    requireOpen();
    return pe.job().pe();
  }

  @Override
  public int nPes() {
    requireOpen();
    return pe.job().size();
  }

  @Override
  public boolean isAccessible(int other) {
    return other >= 0 && other < nPes() && !pe.isGone(other);
  }

  @Override
  public Heap heap() {
    requireOpen();
    return joined.heap;
  }

  @Override
  public Team world() {
    requireOpen();
    return joined.world;
  }

  @Override
  public Team sameHost() {
    requireOpen();
    return joined.sameHost;
  }

  @Override
  public Team team() {
    return world();
  }

  @Override
  public Messages messages() {
    return world().messages();
  }

  @Override
  public Components components() {
    requireOpen();
    return joined;
  }

  @Override
  public Membership membership() {
    requireOpen();
    return joined.membership;
  }

  @Override
  public void fence() {
    requireOpen();
    routes.fence();
  }

  @Override
  public void quiet() {
    requireOpen();
    routes.quiet();
  }

  @Override
  public void quiet(int... pes) {
    requireOpen();
    joined.defaultContext.quiet(pes);
  }

  @Override
  public void batch(Runnable operations) {
    requireOpen();
    joined.defaultContext.batch(operations);
  }

  @Override
  public void barrierAll() {
    requireOpen();
    joined.world.barrier();
  }

  @Override
  public void globalExit(int status) {
    requireOpen();
    throw pe.presence().globalExit(status);
  }

  @Override
  public synchronized void close() {
    if (release != null && !closed) {
      closed = true;
      release.run();
    }
  }

  @Override
  public String toString() {
    return "PE " + pe.job().pe() + " of " + pe.job().size();
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("this Shmem is closed");
    }
    pe.requireOpen();
  }
}
