package io.jshmem.runtime.pe;

import io.jshmem.PeerFailedException;
import io.jshmem.ShmemException;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.runtime.route.PeerWindow;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.wait.WaitEngine;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Answers whether a PE, or the job as a whole, is still there. A PE is gone if it has closed or the
 * {@link FailurePolicy} counts it as lost, and the job ends with a global exit. Thread-safe.
 */
public final class Presence {
  /** In the word of a global exit: this bit, the PE above it, and the status below. */
  private static final long EXIT_FLAG = 1L << 32;

  private final ConfiguredJob job;
  private final Routes routes;
  private final WaitEngine waits;
  private final MembershipView members;
  private final DepartureFlags departures;
  private final FailurePolicy policy;
  private final PeerWindow own;
  private volatile boolean exited;

  public Presence(
      ConfiguredJob job,
      Routes routes,
      WaitEngine waits,
      MembershipView members,
      DepartureFlags departures,
      FailurePolicy policy) {
    this.job = job;
    this.routes = routes;
    this.waits = waits;
    this.members = members;
    this.departures = departures;
    this.policy = policy;
    this.own = routes.to(job.pe());
  }

  boolean isGone(int pe) {
    return hasLeft(pe) || policy.isLost(pe);
  }

  public boolean hasLeft(int pe) {
    return departures.hasLeft(pe);
  }

  /**
   * Returns whether a PE still has a runtime that answers, as it may after its program has left.
   */
  public boolean isListening(int pe) {
    return !departures.hasStopped(pe) && !policy.isLost(pe);
  }

  /** Returns whether a death or a global exit has ended the job, at least for this PE. */
  public boolean isJobOver() {
    return policy.isOver() || own.load(RegionLayout.GLOBAL_EXIT) != 0;
  }

  /** Returns whether any PE may still use this one's memory. */
  public boolean isNeeded() {
    return !isJobOver() && members.hasMajority() && remaining().findAny().isPresent();
  }

  /** Returns the other PEs that have neither left nor failed. */
  public IntStream remaining() {
    return IntStream.range(0, job.size())
        .filter(pe -> pe != job.pe() && !hasLeft(pe) && !members.hasFailed(pe));
  }

  PeerFailedException gone(int pe, String waitingFor) {
    if (members.isExpelled() || (!members.hasMajority() && members.hasFailed(pe))) {
      return members.failure(pe);
    }
    return new PeerFailedException(
        pe,
        "PE "
            + pe
            + (hasLeft(pe) ? " has left the job" : " " + policy.describeLoss())
            + ", while PE "
            + job.pe()
            + " waits for "
            + waitingFor);
  }

  /** Returns a remark on the PEs that have left, for a wait that does not know whom it needs. */
  public String remark() {
    List<Integer> left = IntStream.range(0, job.size()).filter(this::hasLeft).boxed().toList();
    List<Integer> dead = members.pes().filter(members::hasFailed).boxed().toList();
    return (left.isEmpty() ? "" : "; these PEs have left the job: " + left)
        + (dead.isEmpty() ? "" : "; these PEs have failed: " + dead);
  }

  /**
   * Tells every PE to end, and ends this one. Where the host may not, returns the exception to
   * throw.
   */
  public ShmemException globalExit(int status) {
    long word = ((long) job.pe() << 33) | EXIT_FLAG | Integer.toUnsignedLong(status);
    routes.storeOnAllPeers(RegionLayout.GLOBAL_EXIT, word);
    own.store(RegionLayout.GLOBAL_EXIT, word);
    return exit(word);
  }

  /**
   * The progressThread's duty: obeys a global exit, and notices a death that would leave a call
   * hanging.
   */
  public void watch() {
    long word = own.load(RegionLayout.GLOBAL_EXIT);
    if (word != 0 && !exited) {
      var _ = exit(word);
    }
    policy.watchDeaths();
  }

  private ShmemException exit(long word) {
    exited = true;
    job.host().exit((int) word);
    String message = "PE " + (word >>> 33) + " ended the job with globalExit(" + (int) word + ")";
    waits.fail(() -> new ShmemException(message));
    return new ShmemException(message);
  }
}
