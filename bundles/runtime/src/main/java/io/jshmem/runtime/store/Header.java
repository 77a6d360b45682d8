package io.jshmem.runtime.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The start of a journal; docs/named-objects.md has the format.
 *
 * @param id is the same in all journals of one store
 * @param dataBytes how long the data file is at least
 * @param forcedBytes how much of the journal has reached the disk for certain
 * @param baseVersion the directory's version when the journal was last written anew
 */
record Header(int pe, int pes, long id, long dataBytes, long forcedBytes, long baseVersion) {
  static final int BYTES = 56;

  private static final int FORMAT = 1;
  private static final byte[] MAGIC = "jshmemNS".getBytes(UTF_8);

  /** Reads the start of a file, or throws with what is wrong with that file. */
  static Header read(byte[] file) throws Flaw {
    int known = Math.min(file.length, MAGIC.length);
    if (!Arrays.equals(file, 0, known, MAGIC, 0, known)) {
      throw new Flaw("is not a file of a jshmem store");
    }
    ByteBuffer in = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).position(known);
    int format = in.remaining() < Integer.BYTES ? FORMAT : in.getInt();
    if (format != FORMAT) {
      throw new Flaw(
          "has the format "
              + Integer.toUnsignedString(format)
              + ", and this release reads format "
              + FORMAT
              + "; use a newer jshmem");
    }
    if (file.length < BYTES) {
      throw Flaw.truncated(file.length, BYTES);
    }
    Header header =
        new Header(
            in.getShort(), in.getShort(), in.getLong(), in.getLong(), in.getLong(), in.getLong());
    if (!Arrays.equals(header.encode(), 0, BYTES, file, 0, BYTES)) {
      throw new Flaw("has a damaged header; restore the store from a backup");
    }
    return header;
  }

  byte[] encode() {
    ByteBuffer out =
        ByteBuffer.allocate(BYTES)
            .order(ByteOrder.LITTLE_ENDIAN)
            .put(MAGIC)
            .putInt(FORMAT)
            .putShort((short) pe)
            .putShort((short) pes)
            .putLong(id)
            .putLong(dataBytes)
            .putLong(forcedBytes)
            .putLong(baseVersion);
    return out.putLong(Integer.toUnsignedLong(Records.checksum(out.array(), 0, out.position())))
        .array();
  }

  Header with(long newId, long newDataBytes) {
    return new Header(pe, pes, newId, newDataBytes, forcedBytes, baseVersion);
  }

  Header forced(long bytes, long newBaseVersion) {
    return new Header(pe, pes, id, dataBytes, bytes, newBaseVersion);
  }
}
