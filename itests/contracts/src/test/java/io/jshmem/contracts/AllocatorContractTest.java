package io.jshmem.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.firstfit.FirstFitComponent;
import io.jshmem.memheap.bestfit.BestFitComponent;
import io.jshmem.memheap.buddy.BuddyComponent;
import io.jshmem.spi.Allocator;
import io.jshmem.spi.MemheapComponent;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The contract of the memheap framework, compared with a model that has a bit for each granule. */
final class AllocatorContractTest {
  private static final long GRANULE = Allocator.GRANULE;

  static Stream<MemheapComponent> components() {
    return Stream.of(new BestFitComponent(), new BuddyComponent(), new FirstFitComponent());
  }

  @ParameterizedTest
  @MethodSource("components")
  void itRefusesOnlyWhatFitsNowhereAndNeverOverlaps(MemheapComponent component) {
    for (int seed = 0; seed < 50; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      int size = random.nextInt(1, 700);
      Allocator allocator = component.open(size * GRANULE);
      BitSet used = new BitSet();
      List<int[]> live = new ArrayList<>();
      for (int step = 0; step < 500; step++) {
        int length = 1 + random.nextInt(random.nextBoolean() ? 8 : size);
        int alignment = 1 << random.nextInt(7);
        IntPredicate fitsAt =
            start -> start + length <= size && used.get(start, start + length).isEmpty();
        int start = random.nextInt(size);
        switch (random.nextInt(live.isEmpty() ? 2 : 4)) {
          case 0 -> {
            OptionalLong offset = allocator.allocate(length * GRANULE, alignment * GRANULE);
            assertThat(offset.isPresent())
                .as("seed %d", seed)
                .isEqualTo(
                    IntStream.range(0, size).filter(at -> at % alignment == 0).anyMatch(fitsAt));
            start = (int) (offset.orElse(-GRANULE) / GRANULE);
            assertThat(
                    start < 0
                        || (offset.getAsLong() % (alignment * GRANULE) == 0 && fitsAt.test(start)))
                .as("seed %d", seed)
                .isTrue();
          }
          case 1 -> {
            assertThat(allocator.claim(start * GRANULE, length * GRANULE))
                .as("seed %d", seed)
                .isEqualTo(fitsAt.test(start));
            start = fitsAt.test(start) ? start : -1;
          }
          default -> {
            int[] range = live.remove(random.nextInt(live.size()));
            int cut = random.nextBoolean() ? range[0] : random.nextInt(range[0], range[1]);
            allocator.free(cut * GRANULE, (range[1] - cut) * GRANULE);
            used.clear(cut, range[1]);
            if (cut > range[0]) {
              live.add(new int[] {range[0], cut});
            }
            start = -1;
          }
        }
        if (start >= 0) {
          used.set(start, start + length);
          live.add(new int[] {start, start + length});
        }
      }
      live.forEach(range -> allocator.free(range[0] * GRANULE, (range[1] - range[0]) * GRANULE));
      assertThat(allocator.allocate(size * GRANULE, GRANULE)).as("seed %d", seed).hasValue(0);
    }
  }

  /** A search that visits every useless gap would take billions of steps here, and not end. */
  @ParameterizedTest
  @MethodSource("components")
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void gapsThatCannotServeARequestAreNotSearchedAgain(MemheapComponent component) {
    int count = 50_000;
    Allocator allocator = component.open(8L * count * GRANULE);
    // The lower half gets gaps of three granules, none of which starts on a multiple of four. The
    // upper half gets gaps of three that do, which for a buddy system are two blocks each.
    for (long slot = 0; slot < 2L * count; slot++) {
      assertThat(allocator.claim((4 * slot + (slot < count ? 0 : 3)) * GRANULE, GRANULE)).isTrue();
    }
    for (int i = 0; i < count; i++) {
      assertThat(allocator.allocate(3 * GRANULE, 4 * GRANULE)).isPresent();
    }
    assertThat(allocator.allocate(GRANULE, 4 * GRANULE)).isEmpty();
  }

  @Test
  void bestFitTakesTheSmallestGap() {
    Allocator allocator = new BestFitComponent().open(10 * GRANULE);
    allocator.claim(4 * GRANULE, GRANULE);
    allocator.claim(7 * GRANULE, 3 * GRANULE);
    assertThat(allocator.allocate(2 * GRANULE, GRANULE)).hasValue(5 * GRANULE);
  }

  @Test
  void buddyAlignsABlockToItsSize() {
    Allocator allocator = new BuddyComponent().open(16 * GRANULE);
    assertThat(allocator.allocate(GRANULE, GRANULE)).hasValue(0);
    assertThat(allocator.allocate(3 * GRANULE, GRANULE)).hasValue(4 * GRANULE);
  }
}
