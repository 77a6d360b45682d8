package io.jshmem.names;

import io.jshmem.control.MemberTable;
import io.jshmem.spi.Allocator;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import io.jshmem.spi.support.FreeRanges;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The named objects with their offsets, lock homes and lost parts. Part of the state machine. The
 * choice of a range depends only on which bytes are free, so it is the same after a snapshot.
 */
final class Entries {
  /** Two cache lines, since processors fetch them in pairs. */
  private static final long LOCK_ALIGNMENT = 128;

  final LockHomes homes = new LockHomes();
  final LostParts lost = new LostParts();

  /**
   * The size of a lock, which is the same on all PEs. It arrives with the first command that needs
   * it.
   */
  long lockBytes;

  private final Map<String, Entry> byName = new HashMap<>();
  private final NavigableMap<Long, Entry> bySerial = new TreeMap<>();
  private FreeRanges free = new FreeRanges();
  private long size;
  private long used;

  Entries(long size) {
    this.size = size;
    free.add(0, size);
  }

  long size() {
    return size;
  }

  void growTo(long bytes) {
    if (bytes > size) {
      free.add(size, bytes - size);
      size = bytes;
    }
  }

  Optional<Entry> find(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  NavigableMap<Long, Entry> bySerial() {
    return Collections.unmodifiableNavigableMap(bySerial);
  }

  /**
   * Returns the number of bytes that no object has. Open operations may have reserved some of them.
   */
  long unused() {
    return size - used;
  }

  /** Takes a range for an object, and returns the object with its offset. */
  Optional<Entry> allocate(Entry wanted) {
    long alignment = wanted.isLock() ? LOCK_ALIGNMENT : Allocator.GRANULE;
    return free.bestFit(wanted.footprint(lockBytes), alignment).stream()
        .mapToObj(offset -> wanted.placed(wanted.serial(), offset))
        .findFirst()
        .filter(this::take);
  }

  /** Takes the range that an object names, if that is free. */
  boolean take(Entry placed) {
    return free.take(placed.offset(), placed.footprint(lockBytes));
  }

  void free(Entry placed) {
    free.add(placed.offset(), placed.footprint(lockBytes));
  }

  /** Adds an object whose range is taken. */
  void add(Entry entry, MemberTable members) {
    index(entry);
    if (entry.isLock()) {
      homes.add(entry.serial(), members);
    }
  }

  /** Removes an object, and leaves its range taken. */
  void remove(Entry entry) {
    byName.remove(entry.name());
    bySerial.remove(entry.serial());
    used -= entry.footprint(lockBytes);
    homes.remove(entry.serial());
    lost.forget(entry.serial());
  }

  void write(Encoder out) {
    out.putLong(size).putLong(lockBytes).putAll(bySerial.values(), entry -> entry.write(out));
    homes.write(out);
    lost.write(out);
  }

  /**
   * Restores a snapshot. The ranges of open operations stay free, for {@link NameOperations#read}
   * to take.
   */
  void read(Decoder in) {
    byName.clear();
    bySerial.clear();
    used = 0;
    size = in.getLong();
    free = new FreeRanges();
    free.add(0, size);
    lockBytes = in.getLong();
    in.repeat(() -> index(Entry.read(in)));
    bySerial.values().forEach(this::take);
    homes.read(in);
    lost.read(in);
  }

  private void index(Entry entry) {
    byName.put(entry.name(), entry);
    bySerial.put(entry.serial(), entry);
    used += entry.footprint(lockBytes);
  }
}
