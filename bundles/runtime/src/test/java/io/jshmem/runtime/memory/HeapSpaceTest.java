package io.jshmem.runtime.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.HeapExhaustedException;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.spi.Allocator;
import io.jshmem.spi.MemheapComponent;
import io.jshmem.spi.support.FreeRanges;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One part of a region in a real file, with a best-fit allocator. */
final class HeapSpaceTest {
  private static final long START = RegionLayout.PAGE;
  private static final long SIZE = 2 * RegionLayout.PAGE;

  private final class BestFit implements MemheapComponent, Allocator {
    private final FreeRanges free = new FreeRanges();

    @Override
    public String name() {
      return "test";
    }

    @Override
    public int priority() {
      return 0;
    }

    @Override
    public Allocator open(long bytes) {
      free.add(0, bytes);
      return this;
    }

    @Override
    public OptionalLong allocate(long bytes, long alignment) {
      OptionalLong found = free.bestFit(bytes, alignment);
      found.ifPresent(offset -> free.take(offset, bytes));
      return found.isPresent() ? OptionalLong.of(found.getAsLong() + allocatorError) : found;
    }

    @Override
    public void free(long offset, long bytes) {
      free.add(offset, bytes);
    }

    @Override
    public boolean claim(long offset, long bytes) {
      return free.take(offset, bytes);
    }
  }

  private long allocatorError;
  private RandomAccessFile file;
  private MemorySegment region;
  private HeapSpace space;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    file = new RandomAccessFile(folder.resolve("heap").toFile(), "rw");
    region = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, START + SIZE, Arena.ofAuto());
    space =
        new HeapSpace(
            new Pages(file, region),
            new HeapSpace.Folder(folder, Parameters.HEAP_DIRECTORY),
            START,
            SIZE,
            Parameters.HEAP_SIZE,
            new BestFit());
  }

  @AfterEach
  void close() throws IOException {
    file.close();
  }

  @Test
  void randomChangesNeverOverlapAndKeepTheCountOfFreeBytes() {
    Random random = new Random(4);
    TreeMap<Long, Long> model = new TreeMap<>();
    for (int step = 0; step < 1000; step++) {
      long bytes = random.nextInt(2000);
      Long chosen = model.floorKey(START + random.nextLong(SIZE));
      if (chosen == null || (model.size() < 16 && random.nextBoolean())) {
        long alignment = 64L << random.nextInt(5);
        long offset = space.allocate(bytes, alignment, "an array");
        assertThat(offset % alignment).isZero();
        assertThat(model.put(offset, bytes)).isNull();
      } else if (random.nextBoolean()) {
        space.free(chosen, model.remove(chosen));
      } else if (space.resize(chosen, model.get(chosen), bytes)) {
        model.put(chosen, bytes);
      }
      long end = START;
      long used = 0;
      for (Map.Entry<Long, Long> range : model.entrySet()) {
        assertThat(range.getKey()).isGreaterThanOrEqualTo(end);
        end = range.getKey() + HeapSpace.footprint(range.getValue());
        used += end - range.getKey();
      }
      assertThat(space.available()).isEqualTo(SIZE - used);
    }
  }

  @Test
  void theLastByteCanBeAllocatedAndNoMore() {
    assertThat(space.allocate(SIZE, 64, "all")).isEqualTo(START);
    assertThatThrownBy(() -> space.allocate(1, 64, "1 byte"))
        .isInstanceOf(HeapExhaustedException.class)
        .hasMessage(
            "no room for 1 byte: 1 bytes were asked, and 0 bytes of 131072 bytes (128.0k) are free; raise memheap.size");
  }

  @Test
  void aSizeThatWouldOverflowIsRefused() {
    assertThatThrownBy(() -> space.allocate(Long.MAX_VALUE, 64, "an array"))
        .isInstanceOf(HeapExhaustedException.class);
    assertThat(space.resize(space.allocate(1, 64, "an array"), 1, Long.MAX_VALUE)).isFalse();
  }

  @Test
  void fragmentationIsNamedAsTheCause() {
    long first = space.allocate(64, 64, "first");
    space.allocate(64, 64, "second");
    space.free(first, 64);
    assertThatThrownBy(() -> space.allocate(SIZE - 64, 64, "the rest"))
        .hasMessageContaining("are free, but not in one piece");
  }

  @Test
  void zeroingLeavesTheRestOfThePageAlone() {
    long first = space.reserve(0, 128);
    long second = space.reserve(0, 128);
    region.asSlice(first, 256).fill((byte) 7);
    assertThat(space.zero(second, 128)).isTrue();
    assertThat(region.asSlice(first, 128).toArray(JAVA_BYTE)).containsOnly(7);
    assertThat(region.asSlice(second, 128).toArray(JAVA_BYTE)).containsOnly(0);
  }

  @Test
  void aFileThatCannotBeWrittenLeavesNothingAllocated() throws IOException {
    file.close();
    assertThatThrownBy(() -> space.reserve(2, 128))
        .hasMessageContaining("is full on PE 2; make room there, or set memheap.directory");
    assertThat(space.available()).isEqualTo(SIZE);
  }

  @ParameterizedTest
  @ValueSource(longs = {-64, 8, SIZE})
  void anAllocatorsBadOffsetIsRefused(long error) {
    allocatorError = error;
    assertThatThrownBy(() -> space.allocate(64, 64, "an array"))
        .hasMessageContaining("the memheap component gave the offset " + error);
  }
}
