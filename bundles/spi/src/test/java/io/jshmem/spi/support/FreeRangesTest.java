package io.jshmem.spi.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.OptionalLong;
import java.util.Random;
import org.junit.jupiter.api.Test;

final class FreeRangesTest {
  private final FreeRanges ranges = new FreeRanges();

  @Test
  void rangesThatTouchAreMerged() {
    ranges.add(0, 10);
    ranges.add(20, 10);
    assertThat(ranges.bestFit(11, 1)).isEmpty();
    ranges.add(10, 10);
    assertThat(ranges.bestFit(30, 1)).hasValue(0);
  }

  @Test
  void aRangeThatIsPartlyTakenIsRefusedAndNothingChanges() {
    ranges.add(0, 30);
    assertThat(ranges.take(10, 5)).isTrue();
    assertThat(ranges.take(5, 6)).isFalse();
    assertThat(ranges.take(0, 10)).isTrue();
    assertThat(ranges.take(15, 15)).isTrue();
  }

  @Test
  void paddingDoesNotCountAsRoom() {
    ranges.add(1, 70);
    ranges.add(128, 32);
    assertThat(ranges.bestFit(7, 64)).hasValue(64);
    assertThat(ranges.bestFit(8, 64)).hasValue(128);
    assertThat(ranges.bestFit(33, 64)).isEmpty();
  }

  @Test
  void itAgreesWithABitForEachByte() {
    for (int seed = 0; seed < 30; seed++) {
      Random random = new Random(seed);
      FreeRanges tested = new FreeRanges();
      BitSet free = new BitSet();
      for (int step = 0; step < 300; step++) {
        int offset = random.nextInt(500);
        int bytes = 1 + random.nextInt(20);
        int freeBytes = free.get(offset, offset + bytes).cardinality();
        if (freeBytes == 0) {
          tested.add(offset, bytes);
          free.set(offset, offset + bytes);
        } else {
          assertThat(tested.take(offset, bytes)).as("seed %d", seed).isEqualTo(freeBytes == bytes);
          if (freeBytes == bytes) {
            free.clear(offset, offset + bytes);
          }
        }
        int alignment = 1 << random.nextInt(5);
        assertThat(tested.bestFit(bytes, alignment))
            .as("seed %d", seed)
            .isEqualTo(bestFit(free, bytes, alignment));
      }
    }
  }

  private static OptionalLong bestFit(BitSet free, int bytes, int alignment) {
    OptionalLong best = OptionalLong.empty();
    int least = Integer.MAX_VALUE;
    for (int start = free.nextSetBit(0);
        start >= 0;
        start = free.nextSetBit(free.nextClearBit(start))) {
      int aligned = (start + alignment - 1) & -alignment;
      int room = free.nextClearBit(start) - aligned;
      if (room >= bytes && room < least) {
        least = room;
        best = OptionalLong.of(aligned);
      }
    }
    return best;
  }
}
