package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * The layout of the table in which a PE publishes its keys. The region is registered in extents of
 * one size, each once it is used. A peer reads an extent's entry one-sidedly, perhaps while it is
 * being written, so an entry has a checksum.
 *
 * @param pinnable how many bytes from the region's start may be registered
 */
record KeyTable(long pinnable) {
  static final int ENTRY_BYTES = 256;
  private static final int MAX_EXTENTS = 512;
  private static final long SMALLEST_EXTENT = 1 << 20;
  private static final int CHECKSUM = 0;
  private static final int LENGTH = 4;
  private static final int KEY = 8;

  /** Returns a power of two. */
  long extentBytes() {
    return Math.max(
        SMALLEST_EXTENT, Long.highestOneBit(Math.max(0, pinnable - 1) / MAX_EXTENTS) << 1);
  }

  int extents() {
    return (int) Math.ceilDiv(pinnable, extentBytes());
  }

  int extentOf(long offset) {
    return (int) (offset >> Long.numberOfTrailingZeros(extentBytes()));
  }

  /** Returns how many bytes from an offset lie in its extent. */
  long bytesInExtent(long offset) {
    return extentBytes() - offset % extentBytes();
  }

  /** Returns whether the key fits. */
  static boolean write(byte[] key, MemorySegment entry) {
    if (key.length > ENTRY_BYTES - KEY) {
      return false;
    }
    MemorySegment.copy(key, 0, entry, JAVA_BYTE, KEY, key.length);
    entry.set(JAVA_INT_UNALIGNED, LENGTH, key.length);
    entry.set(JAVA_INT_UNALIGNED, CHECKSUM, checksum(key));
    return true;
  }

  /** Returns nothing if the entry is empty or half written. */
  static Optional<byte[]> read(MemorySegment entry) {
    int length = entry.get(JAVA_INT_UNALIGNED, LENGTH);
    if (length <= 0 || length > ENTRY_BYTES - KEY) {
      return Optional.empty();
    }
    return Optional.of(entry.asSlice(KEY, length).toArray(JAVA_BYTE))
        .filter(key -> checksum(key) == entry.get(JAVA_INT_UNALIGNED, CHECKSUM));
  }

  private static int checksum(byte[] key) {
    CRC32C crc = new CRC32C();
    crc.update(key);
    return (int) crc.getValue();
  }
}
