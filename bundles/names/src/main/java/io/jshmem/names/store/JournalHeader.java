package io.jshmem.names.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The start of a journal; docs/store-format.md has the format.
 *
 * @param id is the same in all files of one store
 * @param dataBytes how long the data file is at least
 * @param forcedBytes how much of the journal has reached the disk for certain
 * @param baseVersion the directory's version, unless a record has a higher one
 */
record JournalHeader(
    int format, int pe, int pes, long id, long dataBytes, long forcedBytes, long baseVersion) {
  static final int BYTES = 56;

  /** The format that this release writes. */
  static final int FORMAT = 3;

  private static final byte[] MAGIC = "jshmemNS".getBytes(UTF_8);

  /** Returns the header of a journal that is not on the disk yet. */
  static JournalHeader blank(int pe, int pes) {
    return new JournalHeader(FORMAT, pe, pes, 0, 0, BYTES, 0);
  }

  /** Returns the format of a file, or 0 if it is no journal or only that number is damaged. */
  static int formatOf(byte[] file) {
    if (file.length < MAGIC.length + Integer.BYTES || !hasMagic(file)) {
      return 0;
    }
    int claimed = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(MAGIC.length);
    return IntStream.rangeClosed(1, FORMAT)
            .anyMatch(format -> format != claimed && isSoundAs(format, file))
        ? 0
        : claimed;
  }

  /** Reads the start of a file, or throws with what is wrong with that file. */
  static JournalHeader read(byte[] file) throws CorruptFileException {
    if (!hasMagic(file)) {
      throw new CorruptFileException("is not a file of a jshmem store");
    }
    if (file.length < BYTES) {
      throw CorruptFileException.truncated(file.length, BYTES);
    }
    ByteBuffer in = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).position(MAGIC.length);
    JournalHeader header =
        new JournalHeader(
            in.getInt(),
            in.getShort(),
            in.getShort(),
            in.getLong(),
            in.getLong(),
            in.getLong(),
            in.getLong());
    if (!Arrays.equals(header.encode(), 0, BYTES, file, 0, BYTES)) {
      throw new CorruptFileException("has a damaged header");
    }
    return header;
  }

  byte[] encode() {
    ByteBuffer out =
        ByteBuffer.allocate(BYTES)
            .order(ByteOrder.LITTLE_ENDIAN)
            .put(MAGIC)
            .putInt(format)
            .putShort((short) pe)
            .putShort((short) pes)
            .putLong(id)
            .putLong(dataBytes)
            .putLong(forcedBytes)
            .putLong(baseVersion);
    return out.putLong(
            Integer.toUnsignedLong(JournalRecords.checksum(out.array(), 0, out.position())))
        .array();
  }

  /** Returns it in the present format, for another store or data file. */
  JournalHeader with(long newId, long newDataBytes) {
    return new JournalHeader(FORMAT, pe, pes, newId, newDataBytes, forcedBytes, baseVersion);
  }

  JournalHeader forced(long bytes, long newBaseVersion) {
    return new JournalHeader(format, pe, pes, id, dataBytes, bytes, newBaseVersion);
  }

  private static boolean isSoundAs(int format, byte[] file) {
    ByteBuffer patched = ByteBuffer.wrap(Arrays.copyOf(file, BYTES)).order(ByteOrder.LITTLE_ENDIAN);
    patched.putInt(MAGIC.length, format);
    return patched.getInt(BYTES - Long.BYTES)
        == JournalRecords.checksum(patched.array(), 0, BYTES - Long.BYTES);
  }

  private static boolean hasMagic(byte[] file) {
    int known = Math.min(file.length, MAGIC.length);
    return Arrays.equals(file, 0, known, MAGIC, 0, known);
  }
}
