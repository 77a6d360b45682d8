package io.jshmem.spi;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Loads, stores or atomics of one kind on many words of one PE, packed so that a transport can send
 * them as they are. Its first long holds the kind and the width. Then comes each word's offset, and
 * unless it is a load its value.
 */
@SuppressWarnings("EnumOrdinal") // The PEs of a job have the same protocol.
public record WordBatch(MemorySegment bytes) {
  /** The largest size of a batch. */
  public static final int MAX_BYTES = 64 << 10;

  private static final int LOADS = 0;
  private static final int STORES = 1;
  private static final int FIRST_ATOMIC = 2;
  private static final AtomicOperation[] OPERATIONS = AtomicOperation.values();

  /** Returns the first long of a batch of loads. */
  public static long ofLoads(int width) {
    return (long) LOADS << 32 | width;
  }

  /** Returns the first long of a batch of atomics that give no result, or with null of stores. */
  public static long ofWrites(@Nullable AtomicOperation operation, int width) {
    return (long) (operation == null ? STORES : FIRST_ATOMIC + operation.ordinal()) << 32 | width;
  }

  /** Returns whether its words are read, and not written. */
  public boolean isLoads() {
    return kind() == LOADS;
  }

  /** Returns the operation, unless they are loads or stores. */
  public @Nullable AtomicOperation operation() {
    return kind() < FIRST_ATOMIC ? null : OPERATIONS[kind() - FIRST_ATOMIC];
  }

  /** Returns the size of each word. */
  public int width() {
    return (int) at(0);
  }

  /** Returns the number of words. */
  public int count() {
    return (int) (bytes.byteSize() / Long.BYTES - 1) / (isLoads() ? 1 : 2);
  }

  /** Returns a word's offset in its region. */
  public long offset(int word) {
    return at(1 + (isLoads() ? word : 2 * word));
  }

  /** Returns the value to store in a word, or the operand of its atomic. */
  public long value(int word) {
    return at(2 + 2 * word);
  }

  /** Returns whether a batch from a peer is well formed, and lies in a region of this size. */
  public boolean fits(long regionBytes) {
    if (bytes.byteSize() < Long.BYTES
        || kind() < 0
        || kind() >= FIRST_ATOMIC + OPERATIONS.length
        || (bytes.byteSize() - Long.BYTES) % (isLoads() ? Long.BYTES : 2 * Long.BYTES) != 0) {
      return false;
    }
    int width = width();
    boolean fits =
        Integer.bitCount(width) == 1
            && width <= Long.BYTES
            && width >= (kind() < FIRST_ATOMIC ? 1 : Integer.BYTES);
    for (int i = 1, end = (int) (bytes.byteSize() / Long.BYTES), step = isLoads() ? 1 : 2;
        i < end;
        i += step) {
      long offset = at(i);
      fits &= offset >= 0 && offset <= regionBytes - width && (offset & (width - 1)) == 0;
    }
    return fits;
  }

  private int kind() {
    return (int) (at(0) >> 32);
  }

  private long at(int index) {
    return bytes.get(JAVA_LONG_UNALIGNED, (long) index * Long.BYTES);
  }
}
