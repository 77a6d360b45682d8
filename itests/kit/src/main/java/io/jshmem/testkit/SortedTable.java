package io.jshmem.testkit;

import io.jshmem.spi.Table;
import java.math.BigInteger;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A table on the heap, for keys of up to 8 bytes. A scan takes one entry in each step. */
public final class SortedTable implements Table {
  private final NavigableMap<Long, Map.Entry<byte[], byte[]>> entries = new TreeMap<>();

  @Override
  public byte @Nullable [] get(byte[] key) {
    return valueOf(entries.get(rank(key)));
  }

  @Override
  public byte @Nullable [] put(byte[] key, byte[] value) {
    return valueOf(entries.put(rank(key), Map.entry(key, value)));
  }

  @Override
  public byte @Nullable [] remove(byte[] key) {
    return valueOf(entries.remove(rank(key)));
  }

  @Override
  public long scan(long cursor, BiConsumer<byte[], byte[]> action) {
    var next = entries.ceilingEntry(cursor);
    if (next == null) {
      return END;
    }
    action.accept(next.getValue().getKey(), next.getValue().getValue());
    return next.getKey() + 1;
  }

  @Override
  public void close() {
    entries.clear();
  }

  private static long rank(byte[] key) {
    return new BigInteger(1, key).longValueExact();
  }

  private static byte @Nullable [] valueOf(Map.@Nullable Entry<byte[], byte[]> entry) {
    return entry == null ? null : entry.getValue();
  }
}
