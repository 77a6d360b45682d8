package io.jshmem.runtime.store;

import io.jshmem.runtime.config.Spelling;
import io.jshmem.runtime.type.Element;
import io.jshmem.spi.Directory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * A named object.
 *
 * @param element is null for a lock
 * @param serial the version of the directory that first had it, so no later object has the same
 * @param offset from the start of the named part
 */
@SuppressWarnings("EnumOrdinal") // The letters are the stable form.
public record Entry(String name, @Nullable Element element, long length, long serial, long offset) {
  /** The types' letters, in the order of the elements. Stores have them, so they never change. */
  private static final String LETTERS = "BSIJFD";

  private static final char LOCK = 'L';

  /** Returns an object as a program asks for it, which has no place yet. */
  public static Entry wanted(String name, @Nullable Element element, long length) {
    return new Entry(name, element, length, 0, 0);
  }

  /** Reads what {@link #fields} has written. */
  public static Entry of(String name, byte[] fields) {
    ByteBuffer in = ByteBuffer.wrap(fields).order(ByteOrder.LITTLE_ENDIAN);
    char type = (char) in.getLong();
    return new Entry(
        name,
        type == LOCK ? null : Element.values()[LETTERS.indexOf(type)],
        in.getLong(),
        in.getLong(),
        in.getLong());
  }

  /** Returns all but the name, as in a store and in a directory. */
  public byte[] fields() {
    return ByteBuffer.allocate(Directory.ENTRY_BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(element == null ? LOCK : LETTERS.charAt(element.ordinal()))
        .putLong(length)
        .putLong(serial)
        .putLong(offset)
        .array();
  }

  public Entry placed(long newSerial, long newOffset) {
    return new Entry(name, element, length, newSerial, newOffset);
  }

  /** Returns the home of a lock. */
  public int home(int pes) {
    return (int) ((serial - 1) % pes);
  }

  public boolean isLock() {
    return element == null;
  }

  /** Returns its size, given that of a lock. */
  public long bytes(long lockBytes) {
    return element == null ? lockBytes : element.bytes(length);
  }

  /** Returns such as "5 longs" or "a lock". */
  public String shape() {
    return element == null ? "a lock" : length + " " + element.plural();
  }

  @Override
  public String toString() {
    return (isLock() ? "the lock " : "the array ") + Spelling.quote(name);
  }
}
