package io.jshmem.replicated;

import io.jshmem.Codec;
import io.jshmem.spi.Table;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** This PE's copy of one object. Only {@link Contents} changes it. */
public final class StoredObject {
  final long id;
  final String name;
  final ObjectKind kind;
  final int capacity;

  /** A counter's value, or the position of a queue's first element. */
  long first;

  /** The position after a queue's last element. Those of removed elements are gaps. */
  long end;

  long entries;
  long bytes;

  /** A map's entries, or a queue's elements by their positions. It is opened at the first. */
  @Nullable Table table;

  // These are not replicated. No entry expires before the first.
  private long earliestExpiry = Expiry.NEVER;
  private long earliestSinceSweep = Expiry.NEVER;

  StoredObject(long id, String name, ObjectKind kind, int capacity) {
    this.id = id;
    this.name = name;
    this.kind = kind;
    this.capacity = capacity;
  }

  static byte[] key(long position) {
    return Codec.LONG.encode(position);
  }

  /** No later object has the same. */
  public long id() {
    return id;
  }

  public ObjectKind kind() {
    return kind;
  }

  public int capacity() {
    return capacity;
  }

  public long value() {
    return first;
  }

  public long head() {
    return first;
  }

  public long tail() {
    return end;
  }

  public long size() {
    return entries;
  }

  public byte @Nullable [] get(byte[] key) {
    return table == null ? null : table.get(key);
  }

  public byte @Nullable [] element(long position) {
    return get(key(position));
  }

  /** See {@link Table#scan}. */
  public long scan(long cursor, BiConsumer<byte[], byte[]> action) {
    return table == null ? Table.END : table.scan(cursor, action);
  }

  public boolean mayHaveExpiredBy(long now) {
    return earliestExpiry <= now;
  }

  /** Called before a scan for expired entries. Such scans must not overlap. */
  public void beginSweep() {
    earliestSinceSweep = Expiry.NEVER;
  }

  /** Takes the earliest expiry among the entries that the scan has left. */
  public void endSweep(long earliest) {
    earliestExpiry = Math.min(earliest, earliestSinceSweep);
  }

  void noteExpiry(long expiry) {
    earliestExpiry = Math.min(earliestExpiry, expiry);
    earliestSinceSweep = Math.min(earliestSinceSweep, expiry);
  }
}
