package io.jshmem.directory.chronicle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.ShmemException;
import io.jshmem.spi.Table;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The table against a {@link HashMap}. */
@Timeout(120)
final class ShardedTableTest {
  @Test
  void takesEmptyKeysAndValuesAndTheLargest() {
    try (Checked checked = new Checked(1)) {
      for (int size : new int[] {0, 1, 1 << 20, 0, (1 << 20) + 8, 5}) {
        checked.put(new byte[0], size);
        checked.put(new byte[64 << 10], size);
        checked.compare();
      }
    }
  }

  @Test
  void growsPastSeveralShardsAndIsEmptiedAgain() {
    try (Checked checked = new Checked(2)) {
      IntStream.range(0, 100_000).forEach(i -> checked.put(key(i), 20));
      checked.compare();
      assertThat(checked.table.scan(0, (_, _) -> {})).isNotEqualTo(Table.END);
      IntStream.range(0, 100_000).forEach(i -> checked.remove(key(i)));
      checked.compare();
    }
  }

  @Test
  void threadsMayTakeTurns() throws Exception {
    try (Checked checked = new Checked(8)) {
      for (int turn = 0; turn < 3; turn++) {
        byte[] key = key(turn);
        try (var thread = Executors.newSingleThreadExecutor()) {
          thread
              .submit(
                  () -> {
                    checked.put(key, 20);
                    checked.compare();
                  })
              .get();
        }
      }
    }
  }

  @Test
  void severalPesChangeEntriesOfEverySizeSideBySide() {
    IntStream.range(3, 7).parallel().forEach(ShardedTableTest::churn);
  }

  @Test
  void aScanGivesEachKeyOnceThoughItGoesOnInATableWithOtherShards() {
    try (Checked large = new Checked(8);
        Checked small = new Checked(9)) {
      IntStream.range(0, 300).forEach(i -> large.put(key(i), 100_000));
      IntStream.range(0, 300).forEach(i -> small.put(key(i), 1));
      List<Integer> keys = new ArrayList<>();
      BiConsumer<byte[], byte[]> note = (key, _) -> keys.add(ByteBuffer.wrap(key).getInt());
      long cursor = large.table.scan(0, note);
      assertThat(keys).hasSizeBetween(1, 299);

      assertThat(small.table.scan(cursor, note)).isEqualTo(Table.END);
      assertThat(keys).hasSize(300).doesNotHaveDuplicates();
    }
  }

  @Test
  void anyThreadMayTakeItsTurn() throws Exception {
    try (Checked checked = new Checked(7);
        var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int i = 0; i < 1000; i++) {
        byte[] key = key(i % 700);
        threads.submit(() -> checked.put(key, 10)).get();
      }
      checked.compare();
      threads.submit(checked::compare).get();
    }
  }

  @Test
  void aJvmThatRefusesChronicleIsToldTheOption() {
    String property = "sun.misc.unsafe.memory.access";
    String before = System.setProperty(property, "deny");
    try {
      assertThatThrownBy(() -> new ChronicleComponent().open(null))
          .isInstanceOf(ShmemException.class)
          .hasMessageEndingWith(": --sun-misc-unsafe-memory-access=allow");
    } finally {
      System.setProperty(property, before);
    }
  }

  private static void churn(int seed) {
    Random random = new Random(seed);
    try (Checked checked = new Checked(seed)) {
      for (int step = 0; step < 10_000; step++) {
        byte[] key = Arrays.copyOf(key(random.nextInt(100) << 24), 1 + random.nextInt(20));
        if (random.nextInt(3) == 0) {
          checked.remove(key);
        } else {
          checked.put(key, random.nextInt(1 << random.nextInt(19)));
        }
      }
      checked.compare();
    }
  }

  private static byte[] key(int number) {
    return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
  }

  private static final class Checked implements AutoCloseable {
    final Table table = new ChronicleComponent().open(null);
    private final Map<ByteBuffer, byte[]> model = new HashMap<>();
    private final SplittableRandom random;

    Checked(long seed) {
      random = new SplittableRandom(seed);
    }

    void put(byte[] key, int size) {
      byte[] value = new byte[size];
      random.nextBytes(value);
      assertSame(table.put(key, value), model.put(ByteBuffer.wrap(key), value));
    }

    void remove(byte[] key) {
      assertSame(table.remove(key), model.remove(ByteBuffer.wrap(key)));
    }

    void compare() {
      Map<ByteBuffer, byte[]> unseen = new HashMap<>(model);
      table.forEach(
          (key, value) -> {
            assertSame(value, unseen.remove(ByteBuffer.wrap(key)));
            assertSame(table.get(key), value);
          });
      assertThat(unseen.size()).isZero();
    }

    @Override
    public void close() {
      table.close();
    }

    /** AssertJ compares arrays by reflection, which is slow. */
    private static void assertSame(byte[] actual, byte[] expected) {
      assertThat(Arrays.equals(actual, expected)).isTrue();
    }
  }
}
