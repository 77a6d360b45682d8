package io.jshmem.runtime.pe;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.memory.HeapSpace;
import io.jshmem.runtime.route.PeerWindow;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.wait.HelperThreads;
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.FailureListener;
import io.jshmem.spi.Job;
import io.jshmem.spi.Pe;
import java.util.concurrent.Executor;

/** This PE as the SPI shows it to components, and whether its program has closed. Thread-safe. */
public final class LocalPe implements Pe {
  private final Job job;
  private final Routes routes;
  private final WaitEngine waits;
  private final HeapSpace privateSpace;
  private final MembershipView members;
  private final Presence presence;
  private final FencingTable fencing;
  private final HelperThreads helpers;
  private volatile boolean closed;

  public LocalPe(
      Job job,
      Routes routes,
      WaitEngine waits,
      HeapSpace privateSpace,
      MembershipView members,
      Presence presence,
      FencingTable fencing) {
    this.job = job;
    this.routes = routes;
    this.waits = waits;
    this.privateSpace = privateSpace;
    this.members = members;
    this.presence = presence;
    this.fencing = fencing;
    this.helpers = new HelperThreads("jshmem-helper" + job.pe());
  }

  @Override
  public Job job() {
    return job;
  }

  @Override
  public void addListener(FailureListener listener) {
    fencing.addListener(listener);
  }

  @Override
  public PeerWindow window(int pe) {
    return routes.to(pe);
  }

  @Override
  public WaitEngine waits() {
    return waits;
  }

  @Override
  public Executor executor() {
    return helpers;
  }

  @Override
  public long reserve(long bytes) {
    return privateSpace.reserve(job.pe(), bytes);
  }

  @Override
  public void release(long offset, long bytes) {
    privateSpace.free(offset, bytes);
  }

  @Override
  public boolean isGone(int pe) {
    requireOpen();
    return presence.isGone(pe);
  }

  @Override
  public boolean hasLeft(int pe) {
    requireOpen();
    return presence.hasLeft(pe);
  }

  @Override
  public PeerFailedException gone(int pe, String waitingFor) {
    return presence.gone(pe, waitingFor);
  }

  public void requireOpen() {
    if (closed) {
      members.requireMember();
      throw closedError();
    }
  }

  /** Makes all later calls throw, and those that are blocked now. */
  public void close() {
    closed = true;
    waits.fail(this::closedError);
    helpers.close();
  }

  public boolean isClosed() {
    return closed;
  }

  private IllegalStateException closedError() {
    return new IllegalStateException("PE " + job.pe() + " has closed its Shmem");
  }
}
