package io.jshmem.names;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What a PE brings when it joins.
 *
 * @param entries those of its journal
 * @param absences that of its journal
 * @param version up to which it knows of the job's arrays
 * @param held tells those of them whose contents it has
 * @param isComplete whether it has every part that it ever had, of later arrays too
 * @param lost the serials of the parts that it had lost before
 * @param zeroesLost whether an operator has said to start all lost parts from zero
 */
public record RecoveredState(
    List<Entry> entries,
    AbsentPes absences,
    long version,
    Predicate<Entry> held,
    boolean isComplete,
    Set<Long> lost,
    boolean zeroesLost) {
  /** Returns those of a PE with no store, which has found its last heap or not. */
  public static RecoveredState withoutStore(boolean hasLastHeap) {
    return new RecoveredState(
        List.of(), AbsentPes.UNKNOWN, 0, _ -> false, hasLastHeap, Set.of(), false);
  }

  public boolean holds(Entry array) {
    return held.test(array);
  }
}
