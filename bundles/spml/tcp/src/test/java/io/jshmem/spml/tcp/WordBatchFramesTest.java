package io.jshmem.spml.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.WordBatch;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Batches of single words over connections that break. */
@Timeout(120)
final class WordBatchFramesTest {
  private static final int WORDS = 100;

  private final WordBatch adds =
      batch(WordBatch.ofWrites(AtomicOperation.ADD, 8), word -> LongStream.of(8 * word, word));
  private final WordBatch loads = batch(WordBatch.ofLoads(8), word -> LongStream.of(8 * word));

  @Test
  void eachTakesEffectOnceThroughCutsAndHandOvers() throws IOException {
    Random budgets = new Random(1);
    try (TcpTestPe target = new TcpTestPe(1);
        TcpTestPe source = new TcpTestPe(0);
        CuttingProxy proxy = new CuttingProxy(target.socket(), () -> budgets.nextInt(10_000))) {
      Endpoint route = source.to(target, proxy.socket());
      for (int round = 1; round <= 30; round++) {
        long[] seen = new long[WORDS];
        route.startWrites(adds);
        route.startLoads(loads, MemorySegment.ofArray(seen));
        if (round % 3 == 0) {
          Endpoint next = source.to(target, proxy.socket());
          route.handOver(next);
          route = next;
        }
        route.quiet();
        long times = round;
        assertThat(seen).isEqualTo(LongStream.range(0, WORDS).map(word -> word * times).toArray());
      }
      assertThat(proxy.cuts).hasPositiveValue();
    }
  }

  @Test
  void oneThatIsMalformedOrLeavesTheRegionDoesNotFit() {
    assertThat(adds.fits(8 * WORDS)).isTrue();
    assertThat(adds.fits(8 * WORDS - 1)).isFalse();
    assertThat(new WordBatch(adds.bytes().asSlice(0, 16)).fits(1000)).isFalse();
    assertThat(new WordBatch(MemorySegment.NULL).fits(1000)).isFalse();
    for (long[] words :
        new long[][] {
          {WordBatch.ofLoads(3), 0}, {WordBatch.ofLoads(8), 4}, {WordBatch.ofLoads(8), -8},
          {WordBatch.ofWrites(AtomicOperation.ADD, 2), 0, 1}, {99L << 32 | 8, 0, 1}, {-1, 0, 1}
        }) {
      assertThat(new WordBatch(MemorySegment.ofArray(words)).fits(1000)).isFalse();
    }
  }

  private static WordBatch batch(long first, LongFunction<LongStream> word) {
    return new WordBatch(
        MemorySegment.ofArray(
            LongStream.concat(LongStream.of(first), LongStream.range(0, WORDS).flatMap(word))
                .toArray()));
  }
}
