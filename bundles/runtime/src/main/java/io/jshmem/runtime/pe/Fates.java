package io.jshmem.runtime.pe;

import io.jshmem.MembershipListener;
import io.jshmem.PeerFailedException;
import io.jshmem.runtime.route.Leg;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.wait.Waiting;
import io.jshmem.spi.Job;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * What follows at once on this PE when another fails or returns, in a job that outlives failures.
 * Thread-safe.
 */
public final class Fates {
  private final Job job;
  private final Roll roll;
  private final Routes routes;
  private final Waiting waiting;
  private final Audience audience;
  private final CompletableFuture<String> expulsion = new CompletableFuture<>();
  private volatile boolean muted;

  Fates(Job job, Roll roll, Routes routes, Waiting waiting) {
    this.job = job;
    this.roll = roll;
    this.routes = routes;
    this.waiting = waiting;
    this.audience = new Audience(job);
    roll.pes().filter(roll::hasFailed).forEach(pe -> routes.sever(pe, () -> failure(pe)));
  }

  public Audience audience() {
    return audience;
  }

  /**
   * Under the lock, so that whoever has seen a call throw finds its PE here, and the other way
   * round.
   */
  public synchronized SortedSet<Integer> failed() {
    return Collections.unmodifiableSortedSet(
        roll.pes().filter(roll::hasFailed).boxed().collect(Collectors.toCollection(TreeSet::new)));
  }

  /**
   * Declares an incarnation dead, unless it is known to be. The reason follows the PE's number in
   * the log.
   */
  public synchronized void fail(int pe, int incarnation, String reason) {
    Life known = roll.of(pe);
    if (known.outlived(incarnation) || isExpelled()) {
      return;
    }
    if (pe == job.pe()) {
      expel(reason);
      return;
    }
    roll.set(pe, new Life(incarnation, known.birth(), true));
    if (!known.hasFailed()) {
      routes.sever(pe, () -> failure(pe));
      waiting.stir();
      report(
          System.Logger.Level.WARNING,
          "PE " + pe + " " + reason + "; the job goes on without it",
          listener -> listener.onFailure(pe));
    }
  }

  /** Takes over the failures in another PE's view. */
  public void adopt(int from, String view) {
    List<Life> theirs = Life.parseAll(view);
    roll.pes()
        .filter(pe -> theirs.get(pe).hasFailed())
        .forEach(pe -> fail(pe, theirs.get(pe).incarnation(), "was declared dead by PE " + from));
  }

  /**
   * Lets the program use a PE again, unless this incarnation is known to have failed already.
   * Returns whether it did.
   */
  public synchronized boolean admit(int pe, Life life, Optional<MemorySegment> mapping, Leg leg) {
    if (roll.of(pe).outlived(life.incarnation()) || isExpelled()) {
      return false;
    }
    routes.reconnect(pe, mapping, leg);
    roll.set(pe, life);
    report(
        System.Logger.Level.INFO, "PE " + pe + " has returned", listener -> listener.onReturn(pe));
    return true;
  }

  /** Learns that the others have declared this PE dead. */
  public synchronized void expel(String reason) {
    int me = job.pe();
    if (!isExpelled()) {
      String message = "PE " + me + " " + reason + ", and is out of the job";
      Supplier<RuntimeException> cause = () -> new PeerFailedException(me, message);
      roll.set(me, new Life(roll.of(me).incarnation(), roll.of(me).birth(), true));
      waiting.fail(cause);
      roll.pes().filter(pe -> pe != me).forEach(pe -> routes.sever(pe, cause));
      report(System.Logger.Level.ERROR, message, listener -> listener.onFailure(me));
      expulsion.complete(message);
    }
  }

  public boolean isExpelled() {
    return roll.changes() > 0 && roll.hasFailed(job.pe());
  }

  /** Runs an action, which must not block, once this PE is expelled. */
  public void whenExpelled(Runnable action) {
    var _ = expulsion.thenRun(action);
  }

  /** Throws if this PE is expelled. */
  public void requireMember() {
    if (isExpelled()) {
      throw failure(job.pe());
    }
  }

  public PeerFailedException failure(int pe) {
    return isExpelled()
        ? new PeerFailedException(
            job.pe(), expulsion.getNow("PE " + job.pe() + " was declared dead"))
        : new PeerFailedException(pe, "PE " + pe + " has failed");
  }

  /** Reports nothing from now on: once the program has closed, the others' ends are no news. */
  public void mute() {
    muted = true;
    audience.close();
  }

  private void report(
      System.Logger.Level level, String message, Consumer<MembershipListener> event) {
    if (!muted) {
      job.log(level, message);
      audience.tell(event);
    }
  }
}
