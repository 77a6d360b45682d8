package io.jshmem.replicated.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.replicated.Stamp;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a file of objects: a header, and then frames of records. See docs/store-format.md.
 */
public final class ObjectFileFormat {
  /**
   * What a file begins with.
   *
   * @param forced how much of the file is known to be on the disk
   * @param stamp that of the time when the file was begun
   * @param job the {@code job.name} that the user gave, or empty
   */
  public record Header(long forced, Stamp stamp, String job) {}

  /**
   * Some records.
   *
   * @param stamp that of the state which all records so far lead to, unless more must follow
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Frame(byte[] records, @Nullable Stamp stamp) {}

  private static final long MAGIC = ByteBuffer.wrap("jshmemRO".getBytes(UTF_8)).getLong();
  private static final int FORMAT = 1;
  private static final int PREFIX_BYTES = Long.BYTES + Integer.BYTES;
  private static final int LONGEST_BLOCK = 4 << 20;

  private ObjectFileFormat() {}

  public static byte[] bytesOf(Header header) {
    byte[] block =
        block(header.stamp.write(new Encoder().putLong(header.forced)).putText(header.job));
    return ByteBuffer.allocate(PREFIX_BYTES + block.length)
        .putLong(MAGIC)
        .putInt(FORMAT)
        .put(block)
        .array();
  }

  public static byte[] bytesOf(Frame frame) {
    Encoder out = new Encoder().putBytes(frame.records).putBoolean(frame.stamp != null);
    return block(frame.stamp == null ? out : frame.stamp.write(out));
  }

  /** Reads a file from its start. */
  static final class Reader implements Closeable {
    private final DataInputStream in;
    private long offset = PREFIX_BYTES;

    Reader(InputStream file) {
      in = new DataInputStream(new BufferedInputStream(file, 1 << 16));
    }

    /** Returns where the header or the last frame ends. */
    long offset() {
      return offset;
    }

    Header header() throws IOException {
      ByteBuffer prefix = ByteBuffer.wrap(in.readNBytes(PREFIX_BYTES));
      boolean isOurs = prefix.limit() == PREFIX_BYTES && prefix.getLong() == MAGIC;
      if (isOurs && prefix.getInt() > FORMAT) {
        throw new IOException("it has a newer format; use a newer jshmem");
      }
      Decoder block = isOurs ? nextBlock() : null;
      if (block == null) {
        throw damage(0);
      }
      return new Header(block.getLong(), Stamp.read(block), block.getText());
    }

    /** Returns the next frame, or null if it is missing or bad. */
    @Nullable Frame next() throws IOException {
      Decoder block = nextBlock();
      return block == null
          ? null
          : new Frame(block.getBytes(), block.getBoolean() ? Stamp.read(block) : null);
    }

    @Override
    public void close() throws IOException {
      in.close();
    }

    private @Nullable Decoder nextBlock() throws IOException {
      try {
        int length = in.readInt();
        int checksum = in.readInt();
        if (length <= 0 || length > LONGEST_BLOCK) {
          return null;
        }
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        if (checksum(bytes) != checksum) {
          return null;
        }
        offset += 2L * Integer.BYTES + length;
        return new Decoder(bytes);
      } catch (EOFException cutShort) {
        return null;
      }
    }
  }

  static IOException damage(long offset) {
    return new IOException(
        "it is damaged or cut short at byte "
            + offset
            + "; restore the store from a backup, or remove this file to go on with the other PEs' copies");
  }

  private static byte[] block(Encoder fields) {
    byte[] bytes = fields.toBytes();
    return ByteBuffer.allocate(2 * Integer.BYTES + bytes.length)
        .putInt(bytes.length)
        .putInt(checksum(bytes))
        .put(bytes)
        .array();
  }

  private static int checksum(byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }
}
