package io.jshmem.simulator;

import static io.jshmem.simulator.Property.DURABILITY;

import io.jshmem.names.Entry;
import io.jshmem.names.NameTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Every directory that the job has had, against which the one that it starts from is checked. A
 * change is promised to the next run for as long as the caller's disk is kept, and through a loss
 * of power once it was forced. A force puts that promise on every member's disk.
 */
final class Stores {
  private record Directory(List<Entry> entries, LogTree.Entry since) {}

  private final World world;
  private final List<Pe> pes;

  /** There are several of one version if entries were dropped, or the job has started anew. */
  private final NavigableMap<Long, List<Directory>> directories = new TreeMap<>();

  Stores(World world, List<Pe> pes) {
    this.world = world;
    this.pes = pes;
  }

  /** Takes note of the table after a new entry. */
  void onEntry(LogTree.Entry entry, NameTable table) {
    if (find(table.version(), entry) == null) {
      directories
          .computeIfAbsent(table.version(), _ -> new ArrayList<>())
          .add(new Directory(table.entries(), entry));
    }
  }

  /** Returns the objects of a version that a node has applied. */
  List<Entry> entriesOf(long version, Node node) {
    return version == 0 ? List.of() : find(version, node.place()).entries;
  }

  /** Takes note that a node was told that a disk has a version. */
  void promise(long version, Node node, Disk disk, boolean isForced) {
    if (version > 0) {
      disk.promise(new Disk.Promise(version, find(version, node.place()).since), isForced);
    }
  }

  /** Returns the PE whose journal the job starts from, and checks that this keeps all promises. */
  Pe chooseLatest() {
    Pe latest =
        pes.stream()
            .max(Comparator.comparingLong(pe -> pe.disk().journal().version()))
            .orElseThrow();
    Disk.Journal journal = latest.disk().journal();
    if (journal.version() > 0) {
      world.reach(Situation.START_FROM_STORES);
      world.trace("%s has the latest journal, of version %d", latest, journal.version());
      List<Entry> expected = find(journal.version(), journal.source()).entries;
      DURABILITY.check(
          journal.entries().equals(expected),
          "%s has %s, not %s",
          latest,
          journal.entries(),
          expected);
    }
    for (Pe pe : pes) {
      for (Disk.Promise promise : pe.disk().promises()) {
        DURABILITY.check(
            promise.entry().isDropped()
                || (journal.version() >= promise.version()
                    && !journal.source().isOnOtherBranchThan(promise.entry())),
            "the job starts from version %d of %s, without version %d that %s has acknowledged",
            journal.version(),
            latest,
            promise.version(),
            pe);
      }
    }
    return latest;
  }

  /** One entry may make several versions, of which only the last is seen. */
  private Directory find(long version, LogTree.Entry place) {
    for (List<Directory> alike : directories.tailMap(version).values()) {
      for (Directory known : alike) {
        if (known.since.isOfSameRunAs(place) && !place.isOnOtherBranchThan(known.since)) {
          return known;
        }
      }
    }
    return null;
  }
}
