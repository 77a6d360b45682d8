package io.jshmem.runtime.pe;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.memory.Space;
import io.jshmem.runtime.route.Peer;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.wait.HelperThreads;
import io.jshmem.runtime.wait.Waiting;
import io.jshmem.spi.FailureListener;
import io.jshmem.spi.Pe;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** What everything above the transports stands on: routes, waiting, private memory and presence. */
public final class LocalPe implements Pe {
  /** Two cache lines, as processors fetch them in pairs. */
  public static final long HOT_ALIGNMENT = 128;

  private final ConfiguredJob job;
  private final Routes routes;
  private final Waiting waiting;
  private final HelperThreads helpers;
  private final Space privateSpace;
  private final Presence presence;
  private final FailurePolicy policy;
  private final MembershipView members;
  private final MembershipUpdater updater;
  private final List<FailureListener> listeners = new CopyOnWriteArrayList<>();
  private volatile boolean closed;

  public LocalPe(
      ConfiguredJob job,
      Routes routes,
      Waiting waiting,
      Space privateSpace,
      MembershipView members,
      Function<LocalPe, FailurePolicy> policyMaker) {
    this.members = members;
    this.updater = new MembershipUpdater(job, members, routes, waiting);
    this.job = job;
    this.routes = routes;
    this.waiting = waiting;
    this.helpers = new HelperThreads("jshmem-helper" + job.pe());
    this.privateSpace = privateSpace;
    this.presence =
        new Presence(
            job,
            routes,
            this::policy,
            waiting,
            members,
            updater,
            reserve(Presence.bytes(job.size())));
    this.policy = policyMaker.apply(this);
    routes.whenStranded(
        pe -> policy.giveUp(pe, "had no transport from PE " + job.pe() + " within route.timeout"));
  }

  @Override
  public ConfiguredJob job() {
    return job;
  }

  public Routes routes() {
    return routes;
  }

  public MembershipView members() {
    return members;
  }

  public MembershipUpdater updater() {
    return updater;
  }

  public int incarnation() {
    return members.of(job.pe()).incarnation();
  }

  @Override
  public void addListener(FailureListener listener) {
    listeners.add(listener);
  }

  public List<FailureListener> listeners() {
    return listeners;
  }

  public FailurePolicy policy() {
    return policy;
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
  public Executor executor() {
    return helpers;
  }

  @Override
  public long reserve(long bytes) {
    return privateSpace.reserve(
        job.pe(), bytes, HOT_ALIGNMENT, "the runtime's buffers on PE " + job.pe());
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
      updater.requireMember();
      throw closedError();
    }
  }

  /** Gives up, as the calling thread of the runtime is about to end with this fault. */
  public void loseThread(Throwable fault) {
    policy.loseThread(Thread.currentThread().getName(), fault);
  }

  /** From now on calls throw, and so do those that wait. */
  public void close() {
    closed = true;
    updater.mute();
    waiting.fail(this::closedError);
    helpers.close();
  }

  public boolean isClosed() {
    return closed;
  }

  private IllegalStateException closedError() {
    return new IllegalStateException("PE " + job.pe() + " has closed its Shmem");
  }
}
