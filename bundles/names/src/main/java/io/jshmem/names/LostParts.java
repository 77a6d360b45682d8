package io.jshmem.names;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.Collection;
import java.util.Collections;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * Which parts of the arrays have lost their contents. Part of the state machine, but any thread may
 * read it, because a loss must be visible as soon as its PE has rejoined.
 */
final class LostParts {
  /** The arrays' serials, by PE. */
  private volatile SortedMap<Integer, SortedSet<Long>> lost = new ConcurrentSkipListMap<>();

  boolean isLost(long serial, int pe) {
    Set<Long> serials = lost.get(pe);
    return serials != null && serials.contains(serial);
  }

  Set<Long> on(int pe) {
    return Set.copyOf(lost.getOrDefault(pe, Collections.emptySortedSet()));
  }

  void replace(int pe, Collection<Long> serials) {
    if (serials.isEmpty()) {
      lost.remove(pe);
    } else {
      lost.put(pe, new ConcurrentSkipListSet<>(serials));
    }
  }

  void reset(long serial, int pe) {
    lost.computeIfPresent(pe, (_, all) -> all.remove(serial) && all.isEmpty() ? null : all);
  }

  void forget(long serial) {
    lost.keySet().forEach(pe -> reset(serial, pe));
  }

  void write(Encoder out) {
    out.putAll(
        lost.entrySet(), each -> out.putInt(each.getKey()).putAll(each.getValue(), out::putLong));
  }

  void read(Decoder in) {
    SortedMap<Integer, SortedSet<Long>> read = new ConcurrentSkipListMap<>();
    in.repeat(() -> read.put(in.getInt(), new ConcurrentSkipListSet<>(in.getAll(in::getLong))));
    lost = read;
  }
}
