package io.jshmem.runtime.pe;

/**
 * One incarnation of a PE, as another knows it.
 *
 * @param incarnation 0 for the PEs that started the job, and then counts the rejoins of all
 */
public record Incarnation(int incarnation, boolean hasFailed) {
  /** Returns whether an incarnation of this PE is over. */
  public boolean outlived(int other) {
    return other < incarnation || (other == incarnation && hasFailed);
  }

  public boolean isLiving(int other) {
    return other == incarnation && !hasFailed;
  }
}
