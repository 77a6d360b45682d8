package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class KeyTableTest {
  @ParameterizedTest
  @CsvSource({
    "0, 1, 0",
    "1, 1, 1",
    "469827584, 1, 449",
    "536870912, 1, 512",
    "536870913, 2, 257",
    "68719476736, 128, 512"
  })
  void aRegionOfAnySizeHasFewExtents(long pinnable, long extentMebibytes, int extents) {
    KeyTable table = new KeyTable(pinnable);

    assertThat(table.extentBytes()).isEqualTo(extentMebibytes << 20);
    assertThat(table.extents()).isEqualTo(extents);
  }

  @Test
  void anEntryIsReadOnlyOnceItIsWhole() {
    Random random = new Random(1);
    byte[] key = new byte[40];
    Arrays.fill(key, (byte) 7);
    MemorySegment whole = MemorySegment.ofArray(new byte[KeyTable.ENTRY_BYTES]);
    assertThat(KeyTable.read(whole)).isEmpty();
    assertThat(KeyTable.write(key, whole)).isTrue();

    for (int round = 0; round < 200; round++) {
      byte[] torn = whole.toArray(JAVA_BYTE);
      int from = 8 + random.nextInt(key.length);
      Arrays.fill(torn, from, from + 1 + random.nextInt(8), (byte) 0);
      assertThat(KeyTable.read(MemorySegment.ofArray(torn))).isEmpty();
    }
    assertThat(KeyTable.read(whole)).contains(key);
    assertThat(KeyTable.write(new byte[KeyTable.ENTRY_BYTES], whole)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"8, true, 5", "64, true, 61", "1024, false, 896"})
  void theHeapLeavesUcxItsShareOfTheLimit(
      long limitMebibytes, boolean isTight, long heapMebibytes) {
    PinningLimit limit = new PinningLimit(limitMebibytes << 20);

    assertThat(limit.isTight()).isEqualTo(isTight);
    limit.requireRoomForHeap(heapMebibytes << 20);
    assertThatThrownBy(() -> limit.requireRoomForHeap((heapMebibytes << 20) + 1))
        .hasMessage("raise ulimit -l from " + (limitMebibytes << 10) + " KiB");
  }
}
