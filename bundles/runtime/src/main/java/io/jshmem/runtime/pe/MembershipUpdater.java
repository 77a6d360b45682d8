package io.jshmem.runtime.pe;

import io.jshmem.MembershipListener;
import io.jshmem.PeerFailedException;
import io.jshmem.runtime.route.RouteEpoch;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.Job;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What follows at once on this PE when a member fails or rejoins, or the majority is lost.
 * Thread-safe.
 */
public final class MembershipUpdater {
  private final Job job;
  private final MembershipView members;
  private final Routes routes;
  private final WaitEngine waits;
  private final ListenerDispatcher listeners;
  private volatile boolean muted;

  public MembershipUpdater(Job job, MembershipView members, Routes routes, WaitEngine waits) {
    this.job = job;
    this.members = members;
    this.routes = routes;
    this.waits = waits;
    this.listeners = new ListenerDispatcher(job);
    members
        .pes()
        .filter(members::hasFailed)
        .forEach(pe -> routes.markFailed(pe, () -> members.failure(pe)));
  }

  public ListenerDispatcher listeners() {
    return listeners;
  }

  /**
   * Under the lock, so that whoever has seen a call throw finds its PE here, and the other way
   * round.
   */
  public synchronized SortedSet<Integer> failed() {
    return Collections.unmodifiableSortedSet(
        members
            .pes()
            .filter(members::hasFailed)
            .boxed()
            .collect(Collectors.toCollection(TreeSet::new)));
  }

  /** Takes the log's word that an incarnation has failed. The cause follows the PE's number. */
  public synchronized void fail(int pe, int incarnation, String cause) {
    if (incarnation >= members.of(pe).incarnation()) {
      members.disconnected.remove(pe);
      stopUsing(pe, incarnation, "PE " + pe + " " + cause + "; the job goes on without it");
    }
  }

  /** Gives a PE up for good, though the log still has it. One of the two will be expelled. */
  public synchronized void disconnect(int pe, String cause) {
    if (pe == job.pe()) {
      expel(cause);
    } else if (!members.hasFailed(pe)) {
      members.disconnected.add(pe);
      stopUsing(pe, members.of(pe).incarnation(), "PE " + pe + " " + cause + ", and is given up");
    }
  }

  /** Learns why this PE has no majority, or with null that it has one again. */
  public synchronized void setMajority(@Nullable String lack) {
    members.noMajority = lack;
    if (lack != null) {
      routes.unbindViews();
      waits.recheckAll();
    }
    if (!muted && !members.isExpelled()) {
      job.log(
          lack == null ? System.Logger.Level.INFO : System.Logger.Level.WARNING,
          lack == null ? "has a majority again" : lack);
    }
  }

  /** For the program. Under the lock, so that once it is false every view refuses to write. */
  public synchronized boolean isInMajority() {
    return members.hasMajority() && !members.isExpelled();
  }

  /**
   * Lets the program use a PE again, unless this incarnation is known to have failed already.
   * Returns whether it did.
   */
  public synchronized boolean admit(
      int pe, int incarnation, Optional<MemorySegment> mapping, RouteEpoch epoch) {
    if (members.of(pe).outlived(incarnation) || members.isExpelled()) {
      return false;
    }
    routes.reconnect(pe, mapping, epoch);
    members.set(pe, new Incarnation(incarnation, false));
    report(
        System.Logger.Level.INFO, "PE " + pe + " has returned", listener -> listener.onReturn(pe));
    return true;
  }

  /** Puts this PE out of the job, as far as it is concerned itself. */
  public synchronized void expel(String reason) {
    int me = job.pe();
    if (!members.isExpelled()) {
      String message = "PE " + me + " " + reason + ", and is out of the job";
      Supplier<RuntimeException> cause = () -> new PeerFailedException(me, message);
      members.set(me, new Incarnation(members.of(me).incarnation(), true));
      waits.fail(cause);
      members.pes().filter(pe -> pe != me).forEach(pe -> routes.markFailed(pe, cause));
      report(System.Logger.Level.ERROR, message, listener -> listener.onFailure(me));
      members.expulsion.complete(message);
    }
  }

  /** Runs an action, which must not block, once this PE is expelled. */
  public void whenExpelled(Runnable action) {
    var _ = members.expulsion.thenRun(action);
  }

  /** Reports nothing from now on: once the program has closed, the others' ends are no news. */
  public void mute() {
    muted = true;
    listeners.close();
  }

  private void stopUsing(int pe, int incarnation, String message) {
    Incarnation known = members.of(pe);
    if (known.outlived(incarnation) || members.isExpelled()) {
      return;
    }
    members.set(pe, new Incarnation(incarnation, true));
    if (!known.hasFailed()) {
      routes.markFailed(pe, () -> members.failure(pe));
      waits.recheckAll();
      report(System.Logger.Level.WARNING, message, listener -> listener.onFailure(pe));
    }
  }

  private void report(
      System.Logger.Level level, String message, Consumer<MembershipListener> event) {
    if (!muted) {
      job.log(level, message);
      listeners.tell(event);
    }
  }
}
