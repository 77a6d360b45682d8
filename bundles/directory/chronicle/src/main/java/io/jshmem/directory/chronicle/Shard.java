package io.jshmem.directory.chronicle;

import java.util.function.BiConsumer;
import net.openhft.chronicle.map.ChronicleMap;
import net.openhft.chronicle.map.ChronicleMapBuilder;
import org.jspecify.annotations.Nullable;

/** A Chronicle Map in memory, which is copied into another when it is full or mostly empty. */
final class Shard implements AutoCloseable {
  // A shard of this size is copied in some tens of milliseconds.
  private static final int LARGE_ENTRIES = 1 << 15;
  private static final long LARGE_BYTES = 8 << 20;

  private static final int LEAST_ENTRIES = 128;
  private static final int LEAST_BYTES = 8 << 10;

  /** What Chronicle adds to an entry for the two lengths, at most. */
  private static final int OVERHEAD = 8;

  private ChronicleMap<byte[], byte[]> map;
  private int chunkBytes;
  private long mostEntries;
  private long mostChunks;
  private long entries;
  private long chunks;
  private long bytes;

  /** Makes an empty shard with room for twice as much as is expected. */
  Shard(long expectedEntries, long expectedBytes) {
    map = create(expectedEntries, expectedBytes);
  }

  Shard emptyHalf() {
    // A little more, so that it is split again before it must be copied.
    return new Shard(entries * 9 / 16, bytes * 9 / 16);
  }

  boolean isLarge() {
    return entries >= LARGE_ENTRIES || (bytes >= LARGE_BYTES && entries > 1);
  }

  byte @Nullable [] get(byte[] key) {
    return map.get(key);
  }

  byte @Nullable [] put(byte[] key, byte[] value) {
    byte[] previous = add(key, value);
    shrinkIfMostlyEmpty();
    return previous;
  }

  /** Like {@link #put}, for a shard that is being filled. */
  byte @Nullable [] add(byte[] key, byte[] value) {
    if (entries == mostEntries || chunks + chunksOf(key, value) > mostChunks) {
      rebuild(entries + 1, bytes + key.length + value.length);
    }
    byte[] previous = map.put(key, value);
    count(key, value, 1);
    if (previous != null) {
      count(key, previous, -1);
    }
    return previous;
  }

  byte @Nullable [] remove(byte[] key) {
    byte[] previous = map.remove(key);
    if (previous != null) {
      count(key, previous, -1);
      shrinkIfMostlyEmpty();
    }
    return previous;
  }

  void forEach(BiConsumer<byte[], byte[]> action) {
    forEach(map, action);
  }

  @Override
  public void close() {
    map.close();
  }

  private static void forEach(ChronicleMap<byte[], byte[]> map, BiConsumer<byte[], byte[]> action) {
    // The map's own forEach would reuse the arrays.
    map.entrySet()
        .iterator()
        .forEachRemaining(each -> action.accept(each.getKey(), each.getValue()));
  }

  private void shrinkIfMostlyEmpty() {
    // Up to two of the largest entries may come and go without a copy each time.
    if (chunks < mostChunks / 16 && mostChunks * chunkBytes > LARGE_BYTES / 2) {
      rebuild(entries, bytes);
    }
  }

  private void rebuild(long expectedEntries, long expectedBytes) {
    ChronicleMap<byte[], byte[]> old = map;
    map = create(expectedEntries, expectedBytes);
    chunks = 0;
    try (old) {
      forEach(
          old,
          (key, value) -> {
            map.put(key, value);
            chunks += chunksOf(key, value);
          });
    }
  }

  private void count(byte[] key, byte[] value, int sign) {
    entries += sign;
    chunks += sign * chunksOf(key, value);
    bytes += sign * ((long) key.length + value.length);
  }

  private long chunksOf(byte[] key, byte[] value) {
    return Math.ceilDiv(key.length + value.length + OVERHEAD, chunkBytes);
  }

  private ChronicleMap<byte[], byte[]> create(long expectedEntries, long expectedBytes) {
    chunkBytes =
        Math.clamp(Long.highestOneBit(expectedBytes / (expectedEntries + 1) / 4), 16, 1024);
    mostEntries = Math.max(LEAST_ENTRIES, 2 * expectedEntries);
    // An entry wastes less than one chunk.
    mostChunks =
        Math.max(LEAST_BYTES, 2 * (expectedBytes + OVERHEAD * expectedEntries)) / chunkBytes
            + mostEntries;
    return ChronicleMapBuilder.of(byte[].class, byte[].class)
        .actualSegments(1)
        .entries(mostEntries)
        .entriesPerSegment(mostEntries)
        .actualChunkSize(chunkBytes)
        .actualChunksPerSegmentTier(mostChunks)
        .maxChunksPerEntry((int) mostChunks)
        // Removals leave gaps that a long entry does not fit, and then the map adds to its memory.
        .maxBloatFactor(1000)
        .skipCloseOnExitHook(true)
        .create();
  }
}
