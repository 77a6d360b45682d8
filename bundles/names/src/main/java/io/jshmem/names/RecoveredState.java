package io.jshmem.names;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What a PE has recovered from its store or its previous heap when it joins.
 *
 * @param entries the objects in its journal
 * @param absences as its journal records them
 * @param version the version up to which it knows the job's arrays
 * @param held whether it has the contents of an array in its journal
 * @param isComplete whether it has every part that it ever had, including those of later arrays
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
  /** Returns the state of a PE with no store, which may have found its previous heap. */
  public static RecoveredState withoutStore(boolean hasPreviousHeap) {
    return new RecoveredState(
        List.of(), AbsentPes.UNKNOWN, 0, _ -> false, hasPreviousHeap, Set.of(), false);
  }

  public boolean holds(Entry array) {
    return held.test(array);
  }
}
