package io.jshmem.runtime.pe;

import io.jshmem.PeerFailedException;
import io.jshmem.ShmemException;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.runtime.route.Peer;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.wait.Waiting;
import io.jshmem.spi.Rendezvous;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Who is still in the job. A PE that closes says so in a word of its own on every peer. One whose
 * process is gone without having said so has died, which fails the job.
 */
public final class Presence {
  private static final long DEATH_CHECK_NANOS = 100_000_000;

  /** In the word of a global exit: this bit, the PE above it, and the status below. */
  private static final long EXIT_FLAG = 1L << 32;

  private final ConfiguredJob job;
  private final Routes routes;
  private final Rendezvous rendezvous;
  private final Waiting waiting;
  private final Peer own;
  private final long leftWords;
  private long lastDeathCheck = System.nanoTime();
  private boolean exited;

  Presence(
      ConfiguredJob job, Routes routes, Rendezvous rendezvous, Waiting waiting, long leftWords) {
    this.job = job;
    this.routes = routes;
    this.rendezvous = rendezvous;
    this.waiting = waiting;
    this.own = routes.to(job.pe());
    this.leftWords = leftWords;
  }

  static long bytes(int pes) {
    return (long) Long.BYTES * pes;
  }

  boolean isGone(int pe) {
    return hasLeft(pe) || !rendezvous.isAlive(pe);
  }

  PeerFailedException gone(int pe, String waitingFor) {
    return new PeerFailedException(
        pe,
        "PE "
            + pe
            + (hasLeft(pe) ? " has left the job" : " has ended without closing its Shmem")
            + ", while PE "
            + job.pe()
            + " waits for "
            + waitingFor);
  }

  /** Returns a remark on the PEs that have left, for a wait that does not know whom it needs. */
  public String remark() {
    List<Integer> left = IntStream.range(0, job.size()).filter(this::hasLeft).boxed().toList();
    return left.isEmpty() ? "" : "; these PEs have left the job: " + left;
  }

  public void announceDeparture() {
    tellAll(leftWords + (long) Long.BYTES * job.pe(), 1);
  }

  /**
   * Tells every PE to end, and ends this one. Where the host may not, returns the exception to
   * throw.
   */
  public ShmemException globalExit(int status) {
    long word = ((long) job.pe() << 33) | EXIT_FLAG | Integer.toUnsignedLong(status);
    tellAll(RegionLayout.GLOBAL_EXIT, word);
    return exit(word);
  }

  /**
   * The attendant's duty: obeys a global exit, and notices a death that would leave a waiter
   * hanging.
   */
  public void watch() {
    long word = own.load(RegionLayout.GLOBAL_EXIT);
    if (word != 0 && !exited) {
      exited = true;
      var _ = exit(word);
    }
    if (waiting.hasWaiters() && System.nanoTime() - lastDeathCheck > DEATH_CHECK_NANOS) {
      lastDeathCheck = System.nanoTime();
      // In this order, because a PE announces its departure before its process ends.
      IntStream.range(0, job.size())
          .filter(pe -> !hasLeft(pe) && !rendezvous.isAlive(pe) && !hasLeft(pe))
          .findFirst()
          .ifPresent(
              pe ->
                  waiting.fail(
                      () ->
                          new PeerFailedException(
                              pe,
                              "PE "
                                  + pe
                                  + " has ended without closing its Shmem, which ends the job")));
    }
  }

  private ShmemException exit(long word) {
    job.host().exit((int) word);
    String message = "PE " + (word >>> 33) + " ended the job with globalExit(" + (int) word + ")";
    waiting.fail(() -> new ShmemException(message));
    return new ShmemException(message);
  }

  private boolean hasLeft(int pe) {
    return own.load(leftWords + (long) Long.BYTES * pe) != 0;
  }

  private void tellAll(long offset, long value) {
    for (int pe = 0; pe < job.size(); pe++) {
      if (pe != job.pe()) {
        routes.to(pe).publish(offset, value);
        routes.to(pe).wake();
      }
    }
    routes.quiet();
  }
}
