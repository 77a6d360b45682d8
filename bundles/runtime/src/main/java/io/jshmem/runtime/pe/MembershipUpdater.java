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
import org.jspecify.annotations.Nullable;

/**
 * Applies a failure, a rejoin or a lost majority to this PE's view, routes and waits. Thread-safe.
 */
public final class MembershipUpdater {
  private final Job job;
  private final MembershipView members;
  private final Routes routes;
  private final WaitEngine waits;
  private final ListenerDispatcher listeners;
  private volatile boolean reports = true;

  public MembershipUpdater(Job job, MembershipView members, Routes routes, WaitEngine waits) {
    this.job = job;
    this.members = members;
    this.routes = routes;
    this.waits = waits;
    this.listeners = new ListenerDispatcher(job);
    members.failed().forEach(pe -> routes.markFailed(pe, () -> members.failure(pe)));
  }

  public ListenerDispatcher listeners() {
    return listeners;
  }

  /**
   * Returns the failed PEs. Synchronized, so that a PE is listed exactly when calls to it throw.
   */
  public synchronized SortedSet<Integer> failed() {
    return Collections.unmodifiableSortedSet(new TreeSet<>(members.failed().boxed().toList()));
  }

  /** Applies the log's decision that an incarnation has failed. The cause follows "PE 2". */
  public synchronized void fail(int pe, int incarnation, String cause) {
    if (incarnation >= members.of(pe).incarnation()) {
      members.disconnected.remove(pe);
      stopUsing(pe, incarnation, "PE " + pe + " " + cause + "; the job goes on without it");
    }
  }

  /** Stops using a PE that is still a member. The log will expel either it or this PE. */
  public synchronized void disconnect(int pe, String cause) {
    if (pe == job.pe()) {
      expel(cause);
    } else if (!members.hasFailed(pe)) {
      members.disconnected.add(pe);
      stopUsing(pe, members.of(pe).incarnation(), "PE " + pe + " " + cause + ", and is given up");
    }
  }

  /** Records why this PE has no majority, or with null that it has one again. */
  public synchronized void setMajority(@Nullable String reason) {
    members.noMajority = reason;
    if (reason != null) {
      routes.unbindViews();
      waits.recheckAll();
    }
    if (reports && !members.isExpelled()) {
      var level = reason == null ? System.Logger.Level.INFO : System.Logger.Level.WARNING;
      job.log(level, reason == null ? "has a majority again" : reason);
    }
  }

  /** For the program. Synchronized, so that every view refuses writes once this returns false. */
  public synchronized boolean isInMajority() {
    return members.hasMajority() && !members.isExpelled();
  }

  /**
   * Lets the program use a PE that has rejoined. Returns false, and does nothing, if that
   * incarnation has failed already or this PE is expelled.
   */
  public synchronized boolean admit(
      int pe, int incarnation, Optional<MemorySegment> mapping, RouteEpoch epoch) {
    if (members.of(pe).hasEnded(incarnation) || members.isExpelled()) {
      return false;
    }
    routes.reconnect(pe, mapping, epoch);
    members.set(pe, new Incarnation(incarnation, false));
    report(
        System.Logger.Level.INFO,
        "PE " + pe + (job.isOpen() ? " has joined" : " has rejoined"),
        listener -> listener.onReturn(pe));
    return true;
  }

  /** Marks this PE as expelled, locally: its calls throw from now on. */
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

  /** Stops logging and calling listeners, which a program that has closed no longer needs. */
  public void stopReporting() {
    reports = false;
    listeners.close();
  }

  private void stopUsing(int pe, int incarnation, String message) {
    Incarnation known = members.of(pe);
    if (known.hasEnded(incarnation) || members.isExpelled()) {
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
    if (reports) {
      job.log(level, message);
      listeners.dispatch(event);
    }
  }
}
