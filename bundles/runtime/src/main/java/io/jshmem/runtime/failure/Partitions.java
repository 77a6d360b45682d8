package io.jshmem.runtime.failure;

import io.jshmem.runtime.pe.Life;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.Roll;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Ends a partition. While hosts are cut off from each other, each side holds the other dead and
 * goes on. When they meet again at the rendezvous, the side with fewer PEs gives way, or of two
 * equal ones that without the lowest. For the sentinel's thread.
 */
final class Partitions {
  /** So many beats show that a notice is not merely what a dead process has left. */
  private static final int BEATS = 2;

  private record Stranger(int pe, int incarnation) {}

  private final LocalPe pe;
  private final Roll roll;
  private final Bulletin bulletin;
  private final Map<Stranger, Long> firstBeats = new HashMap<>();

  Partitions(LocalPe pe, Bulletin bulletin) {
    this.pe = pe;
    this.roll = pe.roll();
    this.bulletin = bulletin;
  }

  void look() {
    Set<Stranger> seen = new HashSet<>();
    for (Notice notice : bulletin.members()) {
      Life mine = notice.view().get(pe.job().pe());
      if (roll.of(notice.pe()).isLiving(notice.incarnation())) {
        if (mine.outlived(pe.incarnation())) {
          pe.fates().expel("was declared dead by PE " + notice.pe());
        }
      } else if (!mine.isLiving(pe.incarnation())) {
        Stranger stranger = new Stranger(notice.pe(), notice.incarnation());
        seen.add(stranger);
        if (notice.beat() >= firstBeats.computeIfAbsent(stranger, _ -> notice.beat()) + BEATS
            && givesWayTo(notice.view())) {
          pe.fates()
              .expel(
                  "was cut off from PEs "
                      + living(notice.view())
                      + ", which have gone on without it");
        }
      }
    }
    firstBeats.keySet().retainAll(seen);
  }

  private boolean givesWayTo(List<Life> view) {
    List<Integer> ours = living(roll.lives());
    List<Integer> theirs = living(view);
    return ours.size() != theirs.size()
        ? ours.size() < theirs.size()
        : !ours.isEmpty() && ours.getFirst() > theirs.getFirst();
  }

  private static List<Integer> living(List<Life> view) {
    return IntStream.range(0, view.size())
        .filter(other -> !view.get(other).hasFailed())
        .boxed()
        .toList();
  }
}
