package io.jshmem.runtime.pe;

import io.jshmem.NoMajorityException;
import io.jshmem.PeerFailedException;
import io.jshmem.spi.Job;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * This PE's view of the members: each one's current incarnation, which have failed, and whether
 * this PE has a majority. Only the {@link MembershipUpdater} changes it, under its lock.
 * Thread-safe, and never blocks.
 */
public final class MembershipView {
  private final int me;
  private final AtomicReferenceArray<Incarnation> incarnations;
  private final AtomicIntegerArray pins;
  private final int[] firstHosts;
  private final AtomicInteger changes = new AtomicInteger();

  /** The PEs that this one has given up, and that the log has not expelled. */
  final Set<Integer> disconnected = ConcurrentHashMap.newKeySet();

  /** Completes with the message that says why this PE is out of the job. */
  final CompletableFuture<String> expulsion = new CompletableFuture<>();

  /** Why this PE has no majority, or null while it has one. */
  volatile @Nullable String noMajority;

  /** Takes this PE's number, and the current incarnation of every PE. */
  public MembershipView(int me, List<Incarnation> known) {
    this(me, known, new int[known.size()]);
  }

  private MembershipView(int me, List<Incarnation> known, int[] firstHosts) {
    this.me = me;
    this.firstHosts = firstHosts;
    incarnations = new AtomicReferenceArray<>(known.toArray(Incarnation[]::new));
    pins = new AtomicIntegerArray(known.size());
    changes.set(known.stream().allMatch(incarnation -> incarnation.isLiving(0)) ? 0 : 1);
  }

  /** Returns the view at the start of a job, when no PE has failed. */
  public static MembershipView atStart(Job job, int[] hosts) {
    return new MembershipView(
        job.pe(), Collections.nCopies(job.size(), new Incarnation(0, false)), hosts);
  }

  /** Returns where a PE started the job. A PE that came later does not know, and gets 0 for all. */
  public int firstHost(int pe) {
    return firstHosts[pe];
  }

  public Incarnation of(int pe) {
    return incarnations.get(pe);
  }

  public int ownIncarnation() {
    return of(me).incarnation();
  }

  public boolean hasFailed(int pe) {
    return of(pe).hasFailed();
  }

  /** Returns a number that rises with each failure and rejoin, and is 0 before the first. */
  public int changes() {
    return changes.get();
  }

  IntStream failed() {
    return pes().filter(this::hasFailed);
  }

  public IntStream pes() {
    return IntStream.range(0, incarnations.length());
  }

  /** Returns whether this PE has given up a peer that the log has not expelled. */
  public boolean hasDisconnected() {
    return !disconnected.isEmpty();
  }

  public boolean hasMajority() {
    return noMajority == null;
  }

  /** Throws if this PE is known to have no majority. It does not wait for a lease. */
  public void requireMajority() {
    String reason = noMajority;
    if (reason != null) {
      requireMember();
      throw new NoMajorityException(reason);
    }
  }

  public boolean isExpelled() {
    return changes() > 0 && hasFailed(me);
  }

  /** Throws if this PE is expelled. */
  public void requireMember() {
    if (isExpelled()) {
      throw failure(me);
    }
  }

  /** Returns the exception for a call to a failed PE, or for any call once this PE is expelled. */
  public PeerFailedException failure(int pe) {
    if (isExpelled()) {
      return new PeerFailedException(me, expulsion.getNow("PE " + me + " was declared dead"));
    }
    String reason = noMajority;
    boolean isCutOff = reason != null && disconnected.contains(pe);
    return new PeerFailedException(
        pe, "PE " + pe + (isCutOff ? " cannot be reached; " + reason : " has failed"));
  }

  /** Throws if a PE has rejoined, as its part of a collective allocation is then lost. */
  public void requireFirstIncarnation(int pe, Object allocation) {
    if (changes() > 0 && of(pe).incarnation() != 0) {
      throw new PeerFailedException(
          pe,
          "PE %s has failed, and has lost its part of %s; only named objects come back with a PE"
              .formatted(pe, allocation));
    }
  }

  /**
   * Returns a PE's incarnation, and delays any rejoin of that PE until {@link #unpin}. So all steps
   * in between reach the same incarnation.
   */
  public Incarnation pin(int pe) {
    pins.incrementAndGet(pe);
    return of(pe);
  }

  public void unpin(int pe) {
    pins.decrementAndGet(pe);
  }

  public boolean isPinned(int pe) {
    return pins.get(pe) > 0;
  }

  void set(int pe, Incarnation incarnation) {
    incarnations.set(pe, incarnation);
    changes.incrementAndGet();
  }
}
