package io.jshmem.names;

import io.jshmem.spi.Allocator;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A named object.
 *
 * @param serial the version of the table that first had it, so no later object has the same
 * @param offset from the start of the named part
 */
public record Entry(String name, EntryType type, long length, long serial, long offset) {
  /** The length of {@link #fields}. */
  public static final int FIELD_BYTES = 32;

  /** Returns an entry as a program asks for it, with no serial or offset yet. */
  public static Entry wanted(String name, EntryType type, long length) {
    return new Entry(name, type, length, 0, 0);
  }

  /** Returns an entry of which only the name matters. */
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

  /** Encodes all fields but the name, as a store and a directory keep them. */
  public byte[] fields() {
    return ByteBuffer.allocate(FIELD_BYTES)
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

  /** Returns its size, given the size of a lock, or {@link Long#MAX_VALUE} on overflow. */
  public long bytes(long lockBytes) {
    if (isLock()) {
      return lockBytes;
    }
    return length > Long.MAX_VALUE / type.width ? Long.MAX_VALUE : length * type.width;
  }

  /**
   * Returns how many bytes of the named part it occupies. Even an empty array has an offset of its
   * own.
   */
  public long footprint(long lockBytes) {
    long bytes = Math.clamp(bytes(lockBytes), 1, Long.MAX_VALUE / 2);
    return Math.ceilDiv(bytes, Allocator.GRANULE) * Allocator.GRANULE;
  }

  Encoder write(Encoder out) {
    return out.putText(name).putBytes(fields());
  }
}
