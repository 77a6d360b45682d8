package io.jshmem.runtime.pe;

import io.jshmem.PeerFailedException;
import io.jshmem.ShmemException;
import io.jshmem.control.Member;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.runtime.route.Peer;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.wait.Waiting;
import io.jshmem.spi.Endpoint;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Who is still in the job. A PE that closes says so in a word of its own on every peer. One whose
 * process is gone without having said so has died, which is the {@link FailurePolicy}'s affair.
 */
public final class Presence {
  // A PE's word: it has left and its memory is there only where mapped, or it still serves that.
  private static final long GONE = 1;
  private static final long SERVING = 2;

  /** In the word of a global exit: this bit, the PE above it, and the status below. */
  private static final long EXIT_FLAG = 1L << 32;

  private final ConfiguredJob job;
  private final Routes routes;
  private final Supplier<FailurePolicy> policy;
  private final Waiting waiting;
  private final MembershipView members;
  private final MembershipUpdater updater;
  private final Peer own;
  private final long leftWords;
  private volatile boolean exited;
  private volatile boolean announced;

  Presence(
      ConfiguredJob job,
      Routes routes,
      Supplier<FailurePolicy> policy,
      Waiting waiting,
      MembershipView members,
      MembershipUpdater updater,
      long leftWords) {
    this.members = members;
    this.updater = updater;
    this.job = job;
    this.routes = routes;
    this.policy = policy;
    this.waiting = waiting;
    this.own = routes.to(job.pe());
    this.leftWords = leftWords;
  }

  static long bytes(int pes) {
    return (long) Long.BYTES * pes;
  }

  boolean isGone(int pe) {
    return hasLeft(pe) || policy.get().isLost(pe);
  }

  public boolean hasLeft(int pe) {
    return word(pe) != 0;
  }

  /**
   * Returns whether a PE still has a runtime that answers, as it may after its program has left.
   */
  public boolean isListening(int pe) {
    return word(pe) != GONE && !policy.get().isLost(pe);
  }

  /** Returns what a PE has said of its own leaving. */
  public Member.Status departure(int pe) {
    long word = word(pe);
    return word == 0
        ? Member.Status.ACTIVE
        : word == SERVING ? Member.Status.CLOSED : Member.Status.GONE;
  }

  /** Returns whether a death or a global exit has ended the job, at least for this PE. */
  public boolean isJobOver() {
    return policy.get().isOver() || own.load(RegionLayout.GLOBAL_EXIT) != 0;
  }

  /** Returns whether any PE may still use this one's memory. */
  public boolean isNeeded() {
    return !isJobOver() && updater.hasMajority() && remaining().findAny().isPresent();
  }

  /** Returns the other PEs that have neither left nor failed. */
  public IntStream remaining() {
    return IntStream.range(0, job.size())
        .filter(pe -> pe != job.pe() && !hasLeft(pe) && !members.hasFailed(pe));
  }

  PeerFailedException gone(int pe, String waitingFor) {
    if (updater.isExpelled() || (!updater.hasMajority() && members.hasFailed(pe))) {
      return updater.failure(pe);
    }
    return new PeerFailedException(
        pe,
        "PE "
            + pe
            + (hasLeft(pe) ? " has left the job" : " " + policy.get().describeLoss())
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

  /** Tells the others that this PE has left. Its operations must be complete. */
  public void announceDeparture(boolean serving) {
    updater.mute();
    announced = true;
    tellAll(leftWords + (long) Long.BYTES * job.pe(), serving ? SERVING : GONE);
  }

  /**
   * Tells every PE to end, and ends this one. Where the host may not, returns the exception to
   * throw.
   */
  public ShmemException globalExit(int status) {
    long word = ((long) job.pe() << 33) | EXIT_FLAG | Integer.toUnsignedLong(status);
    tellAll(RegionLayout.GLOBAL_EXIT, word);
    own.store(RegionLayout.GLOBAL_EXIT, word);
    return exit(word);
  }

  /**
   * The attendant's duty: obeys a global exit, and notices a death that would leave a call hanging.
   */
  public void watch() {
    long word = own.load(RegionLayout.GLOBAL_EXIT);
    if (word != 0 && !exited) {
      var _ = exit(word);
    }
    policy.get().watchDeaths();
  }

  private ShmemException exit(long word) {
    exited = true;
    job.host().exit((int) word);
    String message = "PE " + (word >>> 33) + " ended the job with globalExit(" + (int) word + ")";
    waiting.fail(() -> new ShmemException(message));
    return new ShmemException(message);
  }

  private long word(int pe) {
    return own.load(leftWords + (long) Long.BYTES * pe);
  }

  void tellAll(long offset, long value) {
    toAll(
        endpoint -> {
          endpoint.store(offset, Long.BYTES, value);
          endpoint.wake(false);
        });
    toAll(Endpoint::quiet);
  }

  private void toAll(Consumer<Endpoint> action) {
    for (int pe = 0; pe < job.size(); pe++) {
      try {
        if (pe != job.pe()) {
          routes.to(pe).junction().controlEndpoint().ifPresent(action);
        }
      } catch (ShmemException | IllegalStateException e) {
        job.log(System.Logger.Level.DEBUG, "cannot tell PE " + pe + ": " + e.getMessage());
      }
    }
  }

  /** Tells one PE again, if this one has left: it may have returned since. */
  public void repeatDeparture(int pe) {
    if (announced) {
      routes.to(pe).junction().whisper(leftWords + (long) Long.BYTES * job.pe(), SERVING);
    }
  }

  /** Forgets that an earlier incarnation of a PE has left. */
  public void forgetDeparture(int pe) {
    own.store(leftWords + (long) Long.BYTES * pe, 0);
  }
}
