package io.jshmem.spi.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

final class BuffersTest {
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
