package io.jshmem.replicated.local;

import io.jshmem.replicated.Expiry;
import io.jshmem.replicated.ObjectCommand;
import io.jshmem.replicated.ObjectTable;
import io.jshmem.replicated.StoredObject;
import io.jshmem.spi.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Scans maps for entries that have expired, and has the log remove them. Thread-safe. */
final class ExpirySweeper {
  private static final int BYTES_PER_COMMAND = 32 << 10;

  private final ObjectAccess access;

  /** Held for a whole sweep. */
  private final ReentrantLock sweeping = new ReentrantLock();

  ExpirySweeper(ObjectAccess access) {
    this.access = access;
  }

  /** Returns the maps that may have expired entries. */
  static List<Long> due(ObjectTable table, long now) {
    return table.byName().values().stream()
        .filter(any -> any.mayHaveExpiredBy(now))
        .map(StoredObject::id)
        .toList();
  }

  /** Returns whether any map may have had expired entries. */
  boolean sweepAll() {
    long now = System.currentTimeMillis();
    List<Long> maps = access.readHere(table -> due(table, now));
    maps.forEach(id -> sweep(id, now));
    return !maps.isEmpty();
  }

  /** Removes the entries of one map that have expired by a time. */
  void sweep(long id, long now) {
    sweeping.lock();
    try {
      // If a snapshot replaces this copy meanwhile, it is empty, and its successor is swept later.
      StoredObject map = access.readHere(table -> begin(table.get(id), now));
      if (map != null) {
        sweep(map, now);
      }
    } finally {
      sweeping.unlock();
    }
  }

  private static @Nullable StoredObject begin(@Nullable StoredObject map, long now) {
    if (map == null || !map.mayHaveExpiredBy(now)) {
      return null;
    }
    map.beginSweep();
    return map;
  }

  private void sweep(StoredObject map, long now) {
    long[] earliest = {Expiry.NEVER};
    List<byte[]> expired = new ArrayList<>();
    BiConsumer<byte[], byte[]> sort =
        (key, stored) -> {
          if (Expiry.of(stored) <= now) {
            expired.add(key);
          } else {
            earliest[0] = Math.min(earliest[0], Expiry.of(stored));
          }
        };
    for (long cursor = 0; cursor != Table.END; expired.clear()) {
      long from = cursor;
      cursor = access.readHere(_ -> map.scan(from, sort));
      remove(map.id(), expired, now);
    }
    access.readHere(
        _ -> {
          map.endSweep(earliest[0]);
          return true;
        });
  }

  private void remove(long id, List<byte[]> keys, long now) {
    for (int from = 0, to = 0; from < keys.size(); from = to) {
      for (long bytes = 0; to < keys.size() && bytes < BYTES_PER_COMMAND; to++) {
        bytes += Integer.BYTES + keys.get(to).length;
      }
      access.update(new ObjectCommand.Expire(id, keys.subList(from, to), now));
    }
  }
}
