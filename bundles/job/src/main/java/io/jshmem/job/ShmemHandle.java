package io.jshmem.job;

import io.jshmem.Components;
import io.jshmem.Heap;
import io.jshmem.Membership;
import io.jshmem.Messages;
import io.jshmem.Replicated;
import io.jshmem.Shmem;
import io.jshmem.Team;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.route.Routes;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** What one {@code Shmem.init()} returns: a counted reference to a PE, which closing releases. */
final class ShmemHandle implements Shmem {
  private final JoinedPe joined;
  private final ProgramObjects objects;
  private final LocalPe pe;
  private final Routes routes;
  private final @Nullable Runnable release;
  private volatile boolean closed;

  /** With a null release, closing does nothing, because the PE belongs to a container. */
  ShmemHandle(JoinedPe joined, @Nullable Runnable release) {
    this.joined = joined;
    this.objects = joined.objects;
    this.pe = joined.data.pe();
    this.routes = joined.data.routes();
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
    return objects.heap;
  }

  @Override
  public Replicated replicated() {
    requireOpen();
    return objects.replicated;
  }

  @Override
  public Team world() {
    requireOpen();
    return objects.world;
  }

  @Override
  public Team sameHost() {
    requireOpen();
    return objects.sameHost;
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
    return joined.components;
  }

  @Override
  public Membership membership() {
    requireOpen();
    return objects.membership;
  }

  @Override
  public SortedMap<String, Long> metrics() {
    requireOpen();
    return joined.management.metrics();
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
    objects.defaultContext.quiet(pes);
  }

  @Override
  public void batch(Runnable operations) {
    requireOpen();
    objects.defaultContext.batch(operations);
  }

  @Override
  public void barrierAll() {
    requireOpen();
    objects.world.barrier();
  }

  @Override
  public void globalExit(int status) {
    requireOpen();
    throw joined.data.presence().globalExit(status);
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
