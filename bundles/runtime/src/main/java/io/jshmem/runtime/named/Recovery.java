package io.jshmem.runtime.named;

import io.jshmem.Team;
import io.jshmem.runtime.memory.OrphanedHeaps;
import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.runtime.memory.Space;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.store.Entry;
import io.jshmem.runtime.store.Holdings;
import io.jshmem.runtime.store.Records;
import io.jshmem.runtime.store.Store;
import io.jshmem.runtime.store.StoreComparison;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Fills a PE's replica and its named part when it joins, keeping the arrays that it holds. */
final class Recovery {
  private final LocalPe pe;
  private final int me;
  private final @Nullable Store store;
  private final Space space;
  private final long lockBytes;
  private final Replica replica;
  private final Parts parts;
  private final Holdings own;

  Recovery(
      LocalPe pe,
      @Nullable Store store,
      Space space,
      long lockBytes,
      Replica replica,
      Holdings own) {
    this.pe = pe;
    this.me = pe.job().pe();
    this.store = store;
    this.space = space;
    this.lockBytes = lockBytes;
    this.replica = replica;
    this.parts = replica.parts();
    this.own = own;
  }

  /**
   * For a job that starts from a store. A crash may have left some journals behind, and those catch
   * up with the latest. Collective.
   */
  void start(Team world, StoreComparison all) throws IOException {
    List<Entry> entries =
        pe.roll().pes().anyMatch(all::isBehind) ? broadcast(world, all.latestPe()) : own.entries();
    if (all.mayLackNames() && me == 0) {
      pe.job()
          .log(
              System.Logger.Level.WARNING,
              "no PE has a sound journal, so names may be gone; " + entries.size() + " are left");
    }
    entries.stream()
        .filter(entry -> own.lost().contains(entry.serial()) && own.holds(entry))
        .forEach(array -> parts.lose(array.serial(), me));
    parts.loseAfter(own.lostAfter(entries), me, entries);
    // What can fail on one PE alone comes after the last collective, or the others would wait.
    parts.addAll(world.collectUneven(own.zeroesLost() ? new long[0] : parts.encode()));
    placeArrays(entries);
    List<Entry> placed =
        entries.stream().map(entry -> entry.isLock() ? freshLock(entry) : entry).toList();
    if (all.isBehind(me)) {
      rewrite(placed, all.version());
    }
    replica.restore(placed, all.version());
  }

  /**
   * For a PE that returns, given the running job's directory. Returns {@link Holdings#lostAfter}.
   */
  long catchUp(Snapshot snapshot, OrphanedHeaps orphans) throws IOException {
    List<Entry> entries = snapshot.fetch(pe, parts);
    parts.loseAfter(own.lostAfter(entries), me, entries);
    placeArrays(entries);
    for (Entry entry : entries) {
      if (entry.isLock()) {
        space.claim(space.start() + entry.offset(), lockBytes);
        zero(entry);
      } else if (orphans.has(me) && parts.hadPart(entry, me)) {
        copy(entry, orphans);
      }
    }
    orphans.release(me);
    parts.returned(me);
    rewrite(entries, snapshot.version());
    replica.restore(entries, snapshot.version());
    return own.lostAfter(entries);
  }

  private void placeArrays(List<Entry> entries) {
    List<Entry> arrays = entries.stream().filter(entry -> !entry.isLock()).toList();
    Set<Long> lost = parts.lostOn(me);
    // A lost part keeps its bytes until it is reset, in case somebody wants to look at them.
    Predicate<Entry> stays =
        array -> lost.contains(array.serial()) ? !own.zeroesLost() : own.holds(array);
    for (Entry array : arrays) {
      space.claim(space.start() + array.offset(), array.bytes(lockBytes));
      if (stays.test(array) && !space.keep(space.start() + array.offset(), array.bytes(0))) {
        throw space.folderFull(me, array.bytes(0), array.toString());
      }
    }
    // Only now, as zeroing a page that is not kept takes all of it.
    arrays.stream().filter(stays.negate()).forEach(this::zero);
    if (own.zeroesLost()) {
      lost.forEach(serial -> parts.reset(serial, me));
    }
    if (!lost.isEmpty()) {
      pe.job()
          .log(
              System.Logger.Level.WARNING,
              "has lost its part of "
                  + (lost.size() == 1 ? "1 named array" : lost.size() + " named arrays")
                  + (own.zeroesLost()
                      ? ", and starts from zero"
                      : "; a lost part throws until the program calls heap().resetLost(name)"));
    }
  }

  private void copy(Entry array, OrphanedHeaps orphans) throws IOException {
    byte[] page = new byte[(int) Math.min(RegionLayout.PAGE, array.bytes(0))];
    long start = space.start() + array.offset();
    for (long done = 0; done < array.bytes(0); done += page.length) {
      int bytes = (int) Math.min(page.length, array.bytes(0) - done);
      orphans.read(me, start + done, page, bytes);
      pe.window(me).put(start + done, MemorySegment.ofArray(page), 0, bytes);
    }
  }

  private void rewrite(List<Entry> entries, long version) throws IOException {
    if (store != null) {
      // The journal must not name an array before its zeros are on the disk.
      store.data().force();
      store.rewrite(entries, parts.lostOn(me), version);
    }
  }

  private List<Entry> broadcast(Team world, int root) {
    byte[] records = Records.of(own.entries());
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
      throw space.folderFull(me, entry.bytes(lockBytes), entry.toString());
    }
  }
}
