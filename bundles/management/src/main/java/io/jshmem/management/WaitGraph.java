package io.jshmem.management;

import io.jshmem.runtime.wait.BlockedThread;
import io.jshmem.spi.Dependency;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Finds the waits that can never end. It assumes that all are such, and then strikes out each that
 * depends on something which can still act, until none is left to strike.
 */
final class WaitGraph {
  private final Collection<PeWaits> known;
  private final int size;
  private final IntPredicate hasLeft;
  private final Map<Integer, List<BlockedThread>> stuck = new TreeMap<>();
  private final Set<Integer> stuckPes = new HashSet<>();

  /** A PE that is not known, and has not left, can still act. */
  private WaitGraph(Collection<PeWaits> known, int size, IntPredicate hasLeft) {
    this.known = known;
    this.size = size;
    this.hasLeft = hasLeft;
    known.forEach(pe -> stuck.put(pe.pe(), new ArrayList<>(pe.blocked())));
  }

  /** Returns the deadlocked threads, by their PEs. */
  static Map<Integer, List<BlockedThread>> deadlocked(
      Collection<PeWaits> known, int size, IntPredicate hasLeft) {
    WaitGraph graph = new WaitGraph(known, size, hasLeft);
    for (boolean struck = true; struck; ) {
      struck = graph.strikeOut();
    }
    graph.stuck.values().removeIf(List::isEmpty);
    return graph.stuck;
  }

  private boolean strikeOut() {
    Set<List<Long>> threads = new HashSet<>();
    Set<String> locks = new HashSet<>();
    for (PeWaits pe : known) {
      for (BlockedThread thread : stuck.getOrDefault(pe.pe(), List.of())) {
        threads.add(List.of(pe.process(), thread.thread()));
        locks.addAll(thread.locks());
      }
    }
    stuckPes.clear();
    known.stream()
        .filter(pe -> !pe.threads().hasActive())
        .filter(
            pe ->
                pe.threads().waiting().stream()
                    .allMatch(id -> threads.contains(List.of(pe.process(), id))))
        .forEach(pe -> stuckPes.add(pe.pe()));
    boolean areAllStuck = IntStream.range(0, size).allMatch(this::cannotAct);
    boolean struck = false;
    for (Map.Entry<Integer, List<BlockedThread>> pe : stuck.entrySet()) {
      boolean isOwnPeStuck = stuckPes.contains(pe.getKey());
      struck |=
          pe.getValue().removeIf(thread -> !isStuck(thread, isOwnPeStuck, areAllStuck, locks));
    }
    return struck;
  }

  private boolean isStuck(
      BlockedThread thread, boolean isOwnPeStuck, boolean areAllStuck, Set<String> locks) {
    Dependency dependency = thread.dependency();
    return switch (dependency.kind()) {
      case ANY_PE -> areAllStuck;
      case ANY_OF -> isOwnPeStuck && dependency.pes().stream().allMatch(this::cannotAct);
      case ALL_OF -> isOwnPeStuck && dependency.pes().stream().anyMatch(stuckPes::contains);
      // Only its holder can release a lock, so for a cycle of locks other threads do not matter.
      case HOLDER ->
          areAllStuck
              || (locks.contains(dependency.lock()) && (isOwnPeStuck || !thread.isInterruptible()));
    };
  }

  private boolean cannotAct(int pe) {
    return stuckPes.contains(pe) || hasLeft.test(pe);
  }
}
