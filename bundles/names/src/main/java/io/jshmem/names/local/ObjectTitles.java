package io.jshmem.names.local;

import io.jshmem.HeapExhaustedException;
import io.jshmem.names.Entry;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.config.Spelling;
import io.jshmem.runtime.memory.HeapSpace;
import io.jshmem.runtime.type.Element;

/** What messages call the named objects. */
final class ObjectTitles {
  private ObjectTitles() {}

  /** Returns a title such as "the array 'hits'". */
  static String of(Entry entry) {
    return (entry.isLock() ? "the lock " : "the array ") + Spelling.quote(entry.name());
  }

  /** Returns the error for an object that does not fit into the bytes that are free. */
  static HeapExhaustedException noRoom(Entry entry, long lockBytes, long free, long size) {
    return HeapSpace.noRoom(
        of(entry) + " (" + shape(entry) + ")",
        entry.bytes(lockBytes),
        free,
        size,
        Parameters.NAMED_SIZE.name());
  }

  /** Returns a description such as "5 longs" or "a lock". */
  static String shape(Entry entry) {
    return entry.isLock()
        ? "a lock"
        : entry.length() + " " + Element.valueOf(entry.type().name()).plural();
  }
}
