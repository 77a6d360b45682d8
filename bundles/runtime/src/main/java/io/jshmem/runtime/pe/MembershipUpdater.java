package io.jshmem.runtime.pe;

import io.jshmem.MembershipListener;
import io.jshmem.NoMajorityException;
import io.jshmem.PeerFailedException;
import io.jshmem.runtime.route.Leg;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.wait.Waiting;
import io.jshmem.spi.Job;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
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
  private final Waiting waiting;
  private final ListenerDispatcher listeners;
  private final CompletableFuture<String> expulsion = new CompletableFuture<>();
  private final Set<Integer> disconnected = ConcurrentHashMap.newKeySet();
  private volatile @Nullable String noMajority;
  private volatile boolean muted;

  MembershipUpdater(Job job, MembershipView members, Routes routes, Waiting waiting) {
    this.job = job;
    this.members = members;
    this.routes = routes;
    this.waiting = waiting;
    this.listeners = new ListenerDispatcher(job);
    members.pes().filter(members::hasFailed).forEach(pe -> routes.sever(pe, () -> failure(pe)));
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
      disconnected.remove(pe);
      stopUsing(pe, incarnation, "PE " + pe + " " + cause + "; the job goes on without it");
    }
  }

  /** Gives a PE up for good, though the log still has it. One of the two will be expelled. */
  public synchronized void disconnect(int pe, String cause) {
    if (pe == job.pe()) {
      expel(cause);
    } else if (!members.hasFailed(pe)) {
      disconnected.add(pe);
      stopUsing(pe, members.of(pe).incarnation(), "PE " + pe + " " + cause + ", and is given up");
    }
  }

  /** Returns whether this PE has given one up that the log has not expelled. */
  public boolean hasDisconnected() {
    return !disconnected.isEmpty();
  }

  /** Learns why this PE has no majority, or with null that it has one again. */
  public synchronized void setMajority(@Nullable String lack) {
    noMajority = lack;
    if (lack != null) {
      routes.unbindViews();
      waiting.stir();
    }
    if (!muted && !isExpelled()) {
      job.log(
          lack == null ? System.Logger.Level.INFO : System.Logger.Level.WARNING,
          lack == null ? "has a majority again" : lack);
    }
  }

  public boolean hasMajority() {
    return noMajority == null;
  }

  /** For the program. Under the lock, so that once it is false every view refuses to write. */
  public synchronized boolean isInMajority() {
    return hasMajority() && !isExpelled();
  }

  /** Throws if this PE is known to have no majority. It does not wait for a lease. */
  public void requireMajority() {
    String lack = noMajority;
    if (lack != null) {
      requireMember();
      throw new NoMajorityException(lack);
    }
  }

  /**
   * Lets the program use a PE again, unless this incarnation is known to have failed already.
   * Returns whether it did.
   */
  public synchronized boolean admit(
      int pe, int incarnation, Optional<MemorySegment> mapping, Leg leg) {
    if (members.of(pe).outlived(incarnation) || isExpelled()) {
      return false;
    }
    routes.reconnect(pe, mapping, leg);
    members.set(pe, new Incarnation(incarnation, false));
    report(
        System.Logger.Level.INFO, "PE " + pe + " has returned", listener -> listener.onReturn(pe));
    return true;
  }

  /** Puts this PE out of the job, as far as it is concerned itself. */
  public synchronized void expel(String reason) {
    int me = job.pe();
    if (!isExpelled()) {
      String message = "PE " + me + " " + reason + ", and is out of the job";
      Supplier<RuntimeException> cause = () -> new PeerFailedException(me, message);
      members.set(me, new Incarnation(members.of(me).incarnation(), true));
      waiting.fail(cause);
      members.pes().filter(pe -> pe != me).forEach(pe -> routes.sever(pe, cause));
      report(System.Logger.Level.ERROR, message, listener -> listener.onFailure(me));
      expulsion.complete(message);
    }
  }

  public boolean isExpelled() {
    return members.changes() > 0 && members.hasFailed(job.pe());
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
        : new PeerFailedException(pe, "PE " + pe + describe(pe));
  }

  /** Reports nothing from now on: once the program has closed, the others' ends are no news. */
  public void mute() {
    muted = true;
    listeners.close();
  }

  private String describe(int pe) {
    String lack = noMajority;
    return lack != null && disconnected.contains(pe)
        ? " cannot be reached; " + lack
        : " has failed";
  }

  private void stopUsing(int pe, int incarnation, String message) {
    Incarnation known = members.of(pe);
    if (known.outlived(incarnation) || isExpelled()) {
      return;
    }
    members.set(pe, new Incarnation(incarnation, true));
    if (!known.hasFailed()) {
      routes.sever(pe, () -> failure(pe));
      waiting.stir();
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
