package io.jshmem.runtime.pe;

import io.jshmem.PeerFailedException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;

/**
 * Which incarnation of each PE is in the job, and which have failed. It changes only in a job that
 * outlives failures, and only under the lock of {@link Fates}. Thread-safe, and never blocks.
 */
public final class Roll {
  private final AtomicReferenceArray<Life> lives;
  private final AtomicIntegerArray engagements;
  private final AtomicInteger changes = new AtomicInteger();
  private volatile List<Integer> bySeniority = List.of();

  /** The job's clock less this JVM's monotonic one. */
  private volatile long clockOffset;

  public Roll(List<Life> known) {
    lives = new AtomicReferenceArray<>(known.toArray(Life[]::new));
    engagements = new AtomicIntegerArray(known.size());
    clockOffset = known.stream().mapToLong(Life::birth).max().orElseThrow() - System.nanoTime();
    changes.set(known.stream().allMatch(life -> life.isLiving(0)) ? 0 : 1);
    rank();
  }

  /** Returns that of a job that starts. */
  public static Roll ofFounders(int pes, long birth) {
    return new Roll(Collections.nCopies(pes, new Life(0, birth, false)));
  }

  public static long wallClock() {
    return TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
  }

  public Life of(int pe) {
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

  /** Returns all PEs, those that have been in the job longest first. */
  public List<Integer> bySeniority() {
    return bySeniority;
  }

  /** Returns all of it as a text. */
  public String view() {
    return Life.text(lives());
  }

  public List<Life> lives() {
    return pes().mapToObj(this::of).toList();
  }

  /**
   * Returns the life of a PE that returns now. Its birth is later than any before, whatever the
   * hosts' clocks say.
   */
  public Life nextLife() {
    return new Life(
        pes().map(pe -> of(pe).incarnation()).max().orElseThrow() + 1,
        Math.max(wallClock(), clockOffset + System.nanoTime()),
        false);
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
  public Life engage(int pe) {
    engagements.incrementAndGet(pe);
    return of(pe);
  }

  public void disengage(int pe) {
    engagements.decrementAndGet(pe);
  }

  public boolean isEngaged(int pe) {
    return engagements.get(pe) > 0;
  }

  void set(int pe, Life life) {
    lives.set(pe, life);
    clockOffset = Math.max(clockOffset, life.birth() - System.nanoTime());
    rank();
    changes.incrementAndGet();
  }

  private void rank() {
    bySeniority =
        pes().boxed().sorted(Comparator.comparingInt(pe -> of(pe).incarnation())).toList();
  }
}
