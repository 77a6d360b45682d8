package io.jshmem.runtime.pe;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.memory.Space;
import io.jshmem.runtime.route.Peer;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.wait.Waiting;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Rendezvous;

/** What everything above the transports stands on: routes, waiting, private memory and presence. */
public final class LocalPe implements Pe {
  /** Two cache lines, as processors fetch them in pairs. */
  public static final long HOT_ALIGNMENT = 128;

  private final ConfiguredJob job;
  private final Routes routes;
  private final Waiting waiting;
  private final Space privateSpace;
  private final Presence presence;
  private volatile boolean closed;

  public LocalPe(
      ConfiguredJob job,
      Routes routes,
      Waiting waiting,
      Space privateSpace,
      Rendezvous rendezvous) {
    this.job = job;
    this.routes = routes;
    this.waiting = waiting;
    this.privateSpace = privateSpace;
    this.presence =
        new Presence(job, routes, rendezvous, waiting, reserve(Presence.bytes(job.size())));
    routes.whenStranded(
        pe ->
            presence.giveUp(pe, "had no transport from PE " + job.pe() + " within route.timeout"));
  }

  @Override
  public ConfiguredJob job() {
    return job;
  }

  public Routes routes() {
    return routes;
  }

  public Presence presence() {
    return presence;
  }

  @Override
  public Peer window(int pe) {
    return routes.to(pe);
  }

  @Override
  public Waiting waits() {
    return waiting;
  }

  @Override
  public long reserve(long bytes) {
    return privateSpace.reserve(
        job.pe(), bytes, HOT_ALIGNMENT, "the runtime's buffers on PE " + job.pe());
  }

  /** Gives back what {@link #reserve} gave. */
  public void release(long offset, long bytes) {
    privateSpace.free(offset, bytes);
  }

  @Override
  public boolean isGone(int pe) {
    requireOpen();
    return presence.isGone(pe);
  }

  @Override
  public PeerFailedException gone(int pe, String waitingFor) {
    return presence.gone(pe, waitingFor);
  }

  public void requireOpen() {
    if (closed) {
      throw closedError();
    }
  }

  /** From now on calls throw, and so do those that wait. */
  public void close() {
    closed = true;
    waiting.fail(this::closedError);
  }

  public boolean isClosed() {
    return closed;
  }

  private IllegalStateException closedError() {
    return new IllegalStateException("PE " + job.pe() + " has closed its Shmem");
  }
}
