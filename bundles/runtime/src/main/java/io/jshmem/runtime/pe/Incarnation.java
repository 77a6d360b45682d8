package io.jshmem.runtime.pe;

/**
 * One run of a PE's process, as this PE knows it.
 *
 * @param incarnation 0 for the PEs that started the job; later, the job's count of rejoins
 */
public record Incarnation(int incarnation, boolean hasFailed) {
  /** Returns whether the given incarnation of this PE has failed or been replaced. */
  public boolean hasEnded(int other) {
    return other < incarnation || (other == incarnation && hasFailed);
  }

  public boolean isLiving(int other) {
    return other == incarnation && !hasFailed;
  }
}
