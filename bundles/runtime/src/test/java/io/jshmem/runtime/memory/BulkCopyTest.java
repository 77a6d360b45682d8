package io.jshmem.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

final class BulkCopyTest {
  private static final int BYTES = 9 << 20;

  /** The rounds copy enough for the C library to take over on the way. */
  @Test
  void largeOverlappingCopiesAreRightAndBoundedBeforeAndAfterLinking() {
    byte[] expected = new byte[BYTES + 8];
    new SplittableRandom(1).nextBytes(expected);
    try (Arena arena = Arena.ofShared()) {
      MemorySegment region = arena.allocateFrom(ValueLayout.JAVA_BYTE, expected);
      for (int round = 0; round < 6; round++) {
        BulkCopy.put(region, 0, region, 5, BYTES);
        System.arraycopy(expected, 0, expected, 5, BYTES);
        BulkCopy.get(region, 8, region, 1, BYTES);
        System.arraycopy(expected, 8, expected, 1, BYTES);
        assertThat(region.mismatch(MemorySegment.ofArray(expected))).isEqualTo(-1);
        assertThatThrownBy(() -> BulkCopy.put(region, 0, region, 9, BYTES))
            .isInstanceOf(IndexOutOfBoundsException.class);
      }
    }
  }
}
