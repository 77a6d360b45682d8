package io.jshmem.directory.chronicle;

import io.jshmem.spi.Table;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A table of any size, made of Chronicle Maps. Such a map is sized when it is made, and growing
 * means copying. So the table is cut into {@link Shard}s by ranges of the keys' hash, and a shard
 * that has become large is split in two. A scan takes one shard in each step.
 */
final class ShardedTable implements Table {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

  /** Random, so that nobody can choose keys that all fall into one shard. */
  private static final long SEED = ThreadLocalRandom.current().nextLong();

  private final List<Shard> shards = new ArrayList<>(List.of(new Shard(0, 0)));

  /** The lowest hash of each shard. */
  private long[] starts = {0};

  @Override
  public byte @Nullable [] get(byte[] key) {
    return shards.get(indexOf(key)).get(key);
  }

  @Override
  public byte @Nullable [] put(byte[] key, byte[] value) {
    int index = indexOf(key);
    if (shards.get(index).isLarge()) {
      split(index);
      index = indexOf(key);
    }
    return shards.get(index).put(key, value);
  }

  @Override
  public byte @Nullable [] remove(byte[] key) {
    return shards.get(indexOf(key)).remove(key);
  }

  @Override
  public long scan(long cursor, BiConsumer<byte[], byte[]> action) {
    int index = indexOf(cursor);
    // Only the cursor of another table can lie inside a shard.
    boolean isWhole = cursor == starts[index];
    shards
        .get(index)
        .forEach(
            (key, value) -> {
              if (isWhole || hash(key) >= cursor) {
                action.accept(key, value);
              }
            });
    return index + 1 < starts.length ? starts[index + 1] : END;
  }

  @Override
  public void close() {
    shards.forEach(Shard::close);
  }

  private int indexOf(byte[] key) {
    return starts.length == 1 ? 0 : indexOf(hash(key));
  }

  private int indexOf(long hash) {
    int found = Arrays.binarySearch(starts, hash);
    return found >= 0 ? found : -found - 2;
  }

  private void split(int index) {
    long end = index + 1 < starts.length ? starts[index + 1] : Long.MAX_VALUE;
    long middle = (starts[index] + end) >>> 1;
    try (Shard whole = shards.get(index)) {
      Shard lower = whole.emptyHalf();
      Shard upper = whole.emptyHalf();
      whole.forEach((key, value) -> (hash(key) < middle ? lower : upper).add(key, value));
      shards.set(index, lower);
      shards.add(index + 1, upper);
    }
    starts = Arrays.copyOf(starts, starts.length + 1);
    System.arraycopy(starts, index + 1, starts, index + 2, starts.length - index - 2);
    starts[index + 1] = middle;
  }

  private static long hash(byte[] key) {
    long hash = SEED + key.length;
    int done = 0;
    for (; done + Long.BYTES <= key.length; done += Long.BYTES) {
      hash = mix(hash ^ (long) WORD.get(key, done));
    }
    long rest = 0;
    for (; done < key.length; done++) {
      rest = rest << Byte.SIZE | Byte.toUnsignedLong(key[done]);
    }
    return mix(mix(hash ^ rest)) >>> 1;
  }

  private static long mix(long word) {
    long odd = 0x9E3779B97F4A7C15L;
    return Math.multiplyHigh(word, odd) ^ (word * odd);
  }
}
