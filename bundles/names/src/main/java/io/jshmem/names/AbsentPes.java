package io.jshmem.names;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Records which PEs were out of the job when arrays were created. A member's part of a new array
 * was zeroed and may have been written since, whether or not its journal has the array. An absent
 * PE's part was never zeroed.
 *
 * @param isKnown is false for a journal that does not say
 * @param since for each PE that is out of the job, the lowest serial of an object created without
 *     it
 */
public record AbsentPes(boolean isKnown, SortedMap<Integer, Long> since) {
  public static final AbsentPes UNKNOWN = new AbsentPes(false, new TreeMap<>());

  static final AbsentPes NONE = new AbsentPes(true, new TreeMap<>());

  static AbsentPes read(Decoder in) {
    AbsentPes read = new AbsentPes(in.getBoolean(), new TreeMap<>());
    in.repeat(() -> read.since.put(in.getInt(), in.getLong()));
    return read;
  }

  /** Returns whether a PE is known to have been a member when an object was made. */
  public boolean wasMember(int pe, Entry entry) {
    return isKnown && entry.serial() < since.getOrDefault(pe, Long.MAX_VALUE);
  }

  AbsentPes without(int pe, long serial) {
    AbsentPes next = new AbsentPes(true, new TreeMap<>(since));
    next.since.put(pe, serial);
    return next;
  }

  AbsentPes with(int pe) {
    AbsentPes next = new AbsentPes(true, new TreeMap<>(since));
    next.since.remove(pe);
    return next;
  }

  Encoder write(Encoder out) {
    return out.putBoolean(isKnown)
        .putAll(since.entrySet(), each -> out.putInt(each.getKey()).putLong(each.getValue()));
  }
}
