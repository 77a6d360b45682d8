package io.jshmem.directory.chronicle;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.spi.Directory;
import java.util.function.BiConsumer;
import net.openhft.chronicle.map.ChronicleMap;
import net.openhft.chronicle.map.ChronicleMapBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A Chronicle Map in memory, keyed by the names' UTF-8. Such a map is sized when it is made, so a
 * full one is copied into a larger.
 */
final class ChronicleDirectory implements Directory {
  private static final int FIRST_NAMES = 256;
  private static final int FIRST_NAME_BYTES = 32;
  private static final int GROWTH = 4;

  private long mostNames = FIRST_NAMES;
  private long mostKeyBytes = FIRST_NAMES * FIRST_NAME_BYTES;
  private long names;
  private long keyBytes;
  private ChronicleMap<byte[], byte[]> map = create(mostNames, mostKeyBytes);

  @Override
  public byte @Nullable [] get(String name) {
    return map.get(name.getBytes(UTF_8));
  }

  @Override
  public void put(String name, byte[] entry) {
    byte[] key = name.getBytes(UTF_8);
    if (names == mostNames || keyBytes + key.length > mostKeyBytes) {
      rebuild(GROWTH * (names + 1), GROWTH * (keyBytes + key.length));
    }
    if (map.put(key, entry) == null) {
      names++;
      keyBytes += key.length;
    }
  }

  @Override
  public void remove(String name) {
    byte[] key = name.getBytes(UTF_8);
    if (map.remove(key) != null) {
      names--;
      keyBytes -= key.length;
    }
  }

  @Override
  public void forEach(BiConsumer<String, byte[]> action) {
    // The iterator holds no lock while the action runs, so that may look names up.
    map.entrySet()
        .iterator()
        .forEachRemaining(
            entry -> action.accept(new String(entry.getKey(), UTF_8), entry.getValue()));
  }

  @Override
  public void close() {
    map.close();
  }

  private void rebuild(long newNames, long newKeyBytes) {
    ChronicleMap<byte[], byte[]> larger = create(newNames, newKeyBytes);
    try {
      map.entrySet()
          .iterator()
          .forEachRemaining(entry -> larger.put(entry.getKey(), entry.getValue()));
    } catch (RuntimeException | OutOfMemoryError e) {
      larger.close();
      throw e;
    }
    map.close();
    map = larger;
    mostNames = newNames;
    mostKeyBytes = newKeyBytes;
  }

  private static ChronicleMap<byte[], byte[]> create(long names, long keyBytes) {
    return ChronicleMapBuilder.of(byte[].class, byte[].class)
        .entries(Math.max(names, FIRST_NAMES))
        .averageKeySize(Math.max(FIRST_NAME_BYTES, (double) keyBytes / names))
        .constantValueSizeBySample(new byte[ENTRY_BYTES])
        // Fixed, or the longest name might not fit a map that was sized for short ones.
        .actualChunkSize(16)
        .minSegments(1)
        // Removals leave gaps that long names do not fit, and then a segment adds to its memory.
        .maxBloatFactor(1000)
        .skipCloseOnExitHook(true)
        .create();
  }
}
