package io.jshmem.runtime.pe;

import io.jshmem.PeerFailedException;
import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;

/**
 * Which incarnation of each PE this one uses, and which it has stopped using. It follows the job's
 * log, and changes only under the lock of the {@link MembershipUpdater}. Thread-safe, and never
 * blocks.
 */
public final class MembershipView {
  private final AtomicReferenceArray<Incarnation> lives;
  private final AtomicIntegerArray engagements;
  private final AtomicInteger changes = new AtomicInteger();

  private MembershipView(List<Incarnation> known) {
    lives = new AtomicReferenceArray<>(known.toArray(Incarnation[]::new));
    engagements = new AtomicIntegerArray(known.size());
    changes.set(known.stream().allMatch(life -> life.isLiving(0)) ? 0 : 1);
  }

  /** Returns that of a job that starts. */
  public static MembershipView ofFounders(int pes) {
    return new MembershipView(Collections.nCopies(pes, new Incarnation(0, false)));
  }

  /** Returns that of a PE that is about to take its place among these members. */
  public static MembershipView ofRejoin(List<Member> members, MemberId own) {
    return new MembershipView(
        members.stream()
            .map(
                member ->
                    member.pe() == own.pe()
                        ? new Incarnation(own.incarnation(), false)
                        : new Incarnation(member.id().incarnation(), member.hasFailed()))
            .toList());
  }

  public Incarnation of(int pe) {
    return lives.get(pe);
  }

  public boolean hasFailed(int pe) {
    return of(pe).hasFailed();
  }

  /** Returns a number that rises with each failure and return, and is 0 before the first. */
  public int changes() {
    return changes.get();
  }

  public IntStream pes() {
    return IntStream.range(0, lives.length());
  }

  /**
   * Throws if a PE has returned, and so has no part of something that was allocated collectively.
   */
  public void requireFounder(int pe, Object allocation) {
    if (changes() > 0 && of(pe).incarnation() != 0) {
      throw new PeerFailedException(
          pe,
          "PE "
              + pe
              + " has failed, and has lost its part of "
              + allocation
              + "; only named objects come back with a PE");
    }
  }

  /**
   * Keeps a PE from returning until {@link #disengage}, so that all steps in between deal with the
   * life that this returns.
   */
  public Incarnation engage(int pe) {
    engagements.incrementAndGet(pe);
    return of(pe);
  }

  public void disengage(int pe) {
    engagements.decrementAndGet(pe);
  }

  public boolean isEngaged(int pe) {
    return engagements.get(pe) > 0;
  }

  void set(int pe, Incarnation life) {
    lives.set(pe, life);
    changes.incrementAndGet();
  }
}
