package io.jshmem.spi.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

final class BuffersTest {
  @Test
  void aSegmentHasAnOffsetOnlyIfItLiesWhollyInsideTheRegion() {
    MemorySegment memory = Arena.ofAuto().allocate(64);
    MemorySegment region = memory.asSlice(16, 32);
    assertThat(Buffers.offsetIn(region, region)).isZero();
    assertThat(Buffers.offsetIn(region, memory.asSlice(40, 8))).isEqualTo(24);
    assertThat(Buffers.offsetIn(region, memory.asSlice(40, 9))).isEqualTo(-1);
    assertThat(Buffers.offsetIn(region, memory.asSlice(15, 8))).isEqualTo(-1);
    assertThat(Buffers.offsetIn(region, MemorySegment.ofArray(new long[1]))).isEqualTo(-1);
  }

  @Test
  void onlySharedAndConfinedArenasAreCloseable() {
    try (Arena shared = Arena.ofShared();
        Arena confined = Arena.ofConfined()) {
      assertThat(Buffers.isCloseable(shared.allocate(8))).isTrue();
      assertThat(Buffers.isCloseable(confined.allocate(8))).isTrue();
    }
    assertThat(Buffers.isCloseable(Arena.ofAuto().allocate(8))).isFalse();
    assertThat(Buffers.isCloseable(Arena.global().allocate(8))).isFalse();
    assertThat(Buffers.isCloseable(MemorySegment.ofArray(new long[1]))).isFalse();
  }
}
