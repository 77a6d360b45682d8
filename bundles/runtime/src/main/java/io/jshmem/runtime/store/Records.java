package io.jshmem.runtime.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.spi.Directory;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/** The records of a journal, each a creation or a removal; docs/named-objects.md has the format. */
public final class Records {
  private static final int CREATED = '+';
  private static final int REMOVED = '-';
  private static final int FIXED_BYTES = 2 * Short.BYTES + Directory.ENTRY_BYTES + Integer.BYTES;

  /**
   * What some records amount to.
   *
   * @param entries in the order of their creation
   * @param version the highest of any record
   * @param end where the first incomplete or damaged record starts
   */
  public record Replay(List<Entry> entries, long version, int count, int end) {}

  private Records() {}

  /** Returns a record. That of a removal has its own version in place of the entry's serial. */
  static byte[] of(Entry entry, boolean removed, long version) {
    byte[] name = entry.name().getBytes(UTF_8);
    ByteBuffer out =
        ByteBuffer.allocate(FIXED_BYTES + name.length)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putShort((short) (removed ? REMOVED : CREATED))
            .putShort((short) name.length)
            .put(entry.placed(version, entry.offset()).fields())
            .put(name);
    return out.putInt(checksum(out.array(), 0, out.position())).array();
  }

  /** Returns the records that create these entries. */
  public static byte[] of(List<Entry> entries) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    entries.forEach(entry -> out.writeBytes(of(entry, false, entry.serial())));
    return out.toByteArray();
  }

  public static Replay replay(byte[] bytes, int start) {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    Map<String, Entry> entries = new LinkedHashMap<>();
    long version = 0;
    int count = 0;
    int at = start;
    while (bytes.length - at >= FIXED_BYTES) {
      int nameBytes = Short.toUnsignedInt(in.getShort(at + Short.BYTES));
      int fields = at + 2 * Short.BYTES;
      int name = fields + Directory.ENTRY_BYTES;
      if (bytes.length - at < FIXED_BYTES + nameBytes
          || in.getInt(name + nameBytes) != checksum(bytes, at, name + nameBytes)) {
        break;
      }
      Entry entry =
          Entry.of(
              new String(bytes, name, nameBytes, UTF_8), Arrays.copyOfRange(bytes, fields, name));
      if (in.getShort(at) == CREATED) {
        entries.put(entry.name(), entry);
      } else {
        entries.remove(entry.name());
      }
      version = Math.max(version, entry.serial());
      count++;
      at += FIXED_BYTES + nameBytes;
    }
    return new Replay(List.copyOf(entries.values()), version, count, at);
  }

  static int checksum(byte[] bytes, int from, int to) {
    CRC32C sum = new CRC32C();
    sum.update(bytes, from, to - from);
    return (int) sum.getValue();
  }
}
