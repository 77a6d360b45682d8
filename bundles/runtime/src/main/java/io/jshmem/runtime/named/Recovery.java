package io.jshmem.runtime.named;

import io.jshmem.StartupException;
import io.jshmem.Team;
import io.jshmem.runtime.lock.Site;
import io.jshmem.runtime.memory.Space;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.store.Entry;
import io.jshmem.runtime.store.Records;
import io.jshmem.runtime.store.Store;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Fills a PE's replica and its named part when it joins, keeping the arrays that its store holds.
 */
final class Recovery {
  private final LocalPe pe;
  private final @Nullable Store store;
  private final Space space;
  private final long lockBytes;
  private final Replica replica;
  private final List<Entry> own;

  Recovery(LocalPe pe, @Nullable Store store, Space space, long lockBytes, Replica replica) {
    this.pe = pe;
    this.store = store;
    this.space = space;
    this.lockBytes = lockBytes;
    this.replica = replica;
    this.own = store == null ? List.of() : store.takeEntries();
  }

  /**
   * For a job that starts, given the version of each PE's journal. A crash may have left some
   * behind, and those catch up with the latest. Collective.
   */
  void start(Team world, List<Long> versions) {
    long latest = Collections.max(versions);
    List<Entry> entries =
        Collections.min(versions) == latest ? own : broadcast(world, versions.indexOf(latest));
    placeArrays(entries);
    List<Entry> placed =
        entries.stream().map(entry -> entry.isLock() ? freshLock(entry) : entry).toList();
    if (versions.get(world.myPe()) < latest) {
      rewrite(placed, latest);
    }
    replica.restore(placed, latest);
  }

  /** For a PE that returns, given the running job's directory. */
  void catchUp(List<Entry> entries, long version) {
    placeArrays(entries);
    for (Entry lock : entries.stream().filter(Entry::isLock).toList()) {
      space.claim(space.start() + lock.offset(), lockBytes);
      zero(lock);
      if (lock.home(pe.job().size()) == pe.job().pe()) {
        Site.markReborn(pe, space.start() + lock.offset());
      }
    }
    rewrite(entries, version);
    replica.restore(entries, version);
  }

  private void placeArrays(List<Entry> entries) {
    Set<Entry> known = Set.copyOf(own);
    List<Entry> arrays = entries.stream().filter(entry -> !entry.isLock()).toList();
    for (Entry array : arrays) {
      space.claim(space.start() + array.offset(), array.bytes(lockBytes));
      if (known.contains(array)) {
        space.keep(space.start() + array.offset(), array.bytes(lockBytes));
      }
    }
    // Only now, as zeroing a page that is not kept takes all of it.
    arrays.stream().filter(array -> !known.contains(array)).forEach(this::zero);
  }

  private void rewrite(List<Entry> entries, long version) {
    try {
      if (store != null) {
        store.rewrite(entries, version);
      }
    } catch (IOException e) {
      throw new StartupException("cannot write the store (" + e + "); check memheap.path", e);
    }
  }

  private List<Entry> broadcast(Team world, int root) {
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
      throw space.folderFull(pe.job().pe(), entry.bytes(lockBytes), entry.toString());
    }
  }
}
