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
 * Tells whether a PE, or the job as a whole, is still running. A PE is gone once it has closed or
 * the {@link FailurePolicy} counts it as lost. A global exit ends the job. Thread-safe.
 */
public final class Presence {
  /** Marks a global exit in its word. The PE's number is above this bit, and the status below. */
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

  /** Returns whether a PE's runtime still answers, which it may do after its program has closed. */
  public boolean isListening(int pe) {
    return !departures.hasStopped(pe) && !policy.isLost(pe);
  }

  /** Returns whether a death or a global exit has ended the job, at least for this PE. */
  public boolean isJobOver() {
    return policy.isOver() || own.load(RegionLayout.GLOBAL_EXIT) != 0;
  }

  /** Returns whether any PE may still use this one's memory. */
  public boolean isNeeded() {
    return !isJobOver()
        && members.hasMajority()
        && (departures.awaitsRelease() || remaining().findAny().isPresent());
  }

  /** Called when a PE that has closed stops although it is still needed. */
  public void onEarlyStop() {
    if (!isJobOver()) {
      departures.announceEarlyStop();
    }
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
    String loss = "PE " + pe + " " + (hasLeft(pe) ? "has left the job" : policy.describeLoss());
    return new PeerFailedException(
        pe, loss + ", while PE " + job.pe() + " waits for " + waitingFor);
  }

  /** Lists the PEs that are gone, for the message of a wait that cannot tell whom it depends on. */
  public String describeGonePes() {
    List<Integer> left = IntStream.range(0, job.size()).filter(this::hasLeft).boxed().toList();
    List<Integer> dead = members.failed().boxed().toList();
    return (left.isEmpty() ? "" : "; these PEs have left the job: " + left)
        + (dead.isEmpty() ? "" : "; these PEs have failed: " + dead);
  }

  /**
   * Makes every PE exit. Returns the exception to throw if this JVM may not exit, as in a server.
   */
  public ShmemException globalExit(int status) {
    long word = ((long) job.pe() << 33) | EXIT_FLAG | Integer.toUnsignedLong(status);
    routes.storeOnAllPeers(RegionLayout.GLOBAL_EXIT, word);
    own.store(RegionLayout.GLOBAL_EXIT, word);
    return exit(word);
  }

  /** Run by the progress thread: obeys a global exit, and detects deaths that would hang a call. */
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
