package io.jshmem.p2p.envelope;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class RingLayoutTest {
  @ParameterizedTest
  @ValueSource(longs = {0, 511, (1L << 31) - 1, (1L << 32) - 1, 1L << 32, 1L << 40})
  void aStampIsToldFromThatOfTheLapBeforeEvenWhereItsCountOverflows(long number) {
    long stamp = RingLayout.stamp(number, 9_999, RecordType.DROPPED);
    assertThat(RingLayout.isStampOf(stamp, number)).isTrue();
    assertThat(RingLayout.isStampOf(stamp, number + RingLayout.CELLS)).isFalse();
    assertThat(RingLayout.source(stamp)).isEqualTo(9_999);
    assertThat(RingLayout.type(stamp)).isEqualTo(RecordType.DROPPED);
  }

  @Test
  void noPayloadRunsPastTheEndOfTheRing() {
    RingLayout layout = new RingLayout(64);
    SplittableRandom random = new SplittableRandom(1);
    for (long i = 0, position = 0; i < 2000; i++) {
      long bytes = random.nextLong(1, RingLayout.CHUNK_BYTES + 1);
      long start = layout.payloadStart(position, bytes);
      assertThat(layout.payload(start) + bytes).isLessThanOrEqualTo(layout.bytes());
      position = RingLayout.payloadEnd(start, bytes);
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 2048", "4, 2048", "8, 1024", "32, 256", "10000, 256"})
  void payloadRingsShrinkAsTheJobGrows(int pes, long kibibytes) {
    assertThat(new RingLayout(pes).payloadBytes).isEqualTo(kibibytes * 1024);
  }
}
