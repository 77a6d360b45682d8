package io.jshmem.runtime.named;

import io.jshmem.StartupException;
import io.jshmem.Team;
import io.jshmem.runtime.memory.Space;
import io.jshmem.runtime.store.Entry;
import io.jshmem.runtime.store.Records;
import io.jshmem.runtime.store.Store;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Takes up what a store holds, while the job starts. A crash may have left some PEs' journals
 * behind, and those catch up with the latest.
 */
final class Recovery {
  private final Team world;
  private final Store store;
  private final Space space;
  private final long lockBytes;

  Recovery(Team world, Store store, Space space, long lockBytes) {
    this.world = world;
    this.store = store;
    this.space = space;
    this.lockBytes = lockBytes;
  }

  /** Fills the replica, given the version of each PE's journal. Collective. */
  void run(List<Long> versions, Replica replica) {
    long latest = Collections.max(versions);
    List<Entry> own = store.takeEntries();
    List<Entry> entries =
        Collections.min(versions) == latest ? own : broadcast(versions.indexOf(latest), own);
    Set<Long> known = own.stream().map(Entry::serial).collect(Collectors.toSet());
    List<Entry> arrays = entries.stream().filter(entry -> !entry.isLock()).toList();
    for (Entry array : arrays) {
      space.claim(space.start() + array.offset(), array.bytes(lockBytes));
      if (known.contains(array.serial())) {
        space.keep(space.start() + array.offset(), array.bytes(lockBytes));
      }
    }
    // Only now, as zeroing a page that is not kept takes all of it.
    arrays.stream().filter(array -> !known.contains(array.serial())).forEach(this::zero);
    List<Entry> placed =
        entries.stream().map(entry -> entry.isLock() ? freshLock(entry) : entry).toList();
    if (versions.get(world.myPe()) < latest) {
      try {
        store.rewrite(placed, latest);
      } catch (IOException e) {
        throw new StartupException("cannot write the store (" + e + "); check memheap.path", e);
      }
    }
    replica.restore(placed, latest);
  }

  private List<Entry> broadcast(int root, List<Entry> own) {
    byte[] records = Records.of(own);
    byte[] latest = Arrays.copyOf(records, world.broadcastInt(root, records.length));
    world.broadcast(root, latest, latest);
    return Records.replay(latest, 0).entries();
  }

  /** A lock is stored by its name alone, so it starts free, and under any component. */
  private Entry freshLock(Entry lock) {
    Entry placed =
        lock.placed(
            lock.serial(),
            space.allocate(lockBytes, Placer.alignment(lock), lock.toString()) - space.start());
    zero(placed);
    return placed;
  }

  private void zero(Entry entry) {
    if (!space.zero(space.start() + entry.offset(), Space.footprint(entry.bytes(lockBytes)))) {
      throw space.folderFull(world.myPe(), entry.bytes(lockBytes), entry.toString());
    }
  }
}
