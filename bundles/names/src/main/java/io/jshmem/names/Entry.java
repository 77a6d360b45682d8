package io.jshmem.names;

import io.jshmem.spi.Allocator;
import io.jshmem.spi.Directory;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A named object.
 *
 * @param serial the version of the directory that first had it, so no later object has the same
 * @param offset from the start of the named part
 */
public record Entry(String name, EntryType type, long length, long serial, long offset) {
  /** Returns an object as a program asks for it, which has no place yet. */
  public static Entry wanted(String name, EntryType type, long length) {
    return new Entry(name, type, length, 0, 0);
  }

  /** Returns one of which only the name counts. */
  public static Entry named(String name) {
    return wanted(name, EntryType.LOCK, 0);
  }

  /** Reads what {@link #fields} has written. */
  public static Entry of(String name, byte[] fields) {
    ByteBuffer in = ByteBuffer.wrap(fields).order(ByteOrder.LITTLE_ENDIAN);
    return new Entry(
        name, EntryType.of((char) in.getLong()), in.getLong(), in.getLong(), in.getLong());
  }

  static Entry read(Decoder in) {
    return of(in.getText(), in.getBytes());
  }

  /** Returns all but the name, as in a store and in a directory. */
  public byte[] fields() {
    return ByteBuffer.allocate(Directory.ENTRY_BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(type.letter)
        .putLong(length)
        .putLong(serial)
        .putLong(offset)
        .array();
  }

  public Entry placed(long newSerial, long newOffset) {
    return new Entry(name, type, length, newSerial, newOffset);
  }

  public boolean isLock() {
    return type == EntryType.LOCK;
  }

  /** Returns its size, given that of a lock, or the largest long if it is past that. */
  public long bytes(long lockBytes) {
    if (isLock()) {
      return lockBytes;
    }
    return length > Long.MAX_VALUE / type.width ? Long.MAX_VALUE : length * type.width;
  }

  /** Returns what it takes of the named part. Even an empty array has an offset of its own. */
  public long footprint(long lockBytes) {
    long bytes = Math.clamp(bytes(lockBytes), 1, Long.MAX_VALUE / 2);
    return Math.ceilDiv(bytes, Allocator.GRANULE) * Allocator.GRANULE;
  }

  void write(Encoder out) {
    out.putText(name).putBytes(fields());
  }
}
