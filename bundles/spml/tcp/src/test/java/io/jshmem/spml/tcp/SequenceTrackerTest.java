package io.jshmem.spml.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class SequenceTrackerTest {
  @ParameterizedTest
  @ValueSource(
      longs = {
        0,
        Integer.MAX_VALUE - 50,
        (1L << 32) - 50,
        Long.MAX_VALUE - 200,
        Long.MIN_VALUE + 1
      })
  void itAgreesWithAPlainSet(long base) {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      SequenceTracker tracker = new SequenceTracker();
      Set<Long> set = new HashSet<>();
      int span = 1 + random.nextInt(200);
      for (int step = 0, at = 0; step < 300; step++) {
        at = random.nextBoolean() ? (at + 1) % span : random.nextInt(span);
        long asked = base + random.nextInt(span);
        assertThat(tracker.isDuplicate(asked)).as("seed %d", seed).isEqualTo(set.contains(asked));
        assertThat(tracker.insert(base + at)).as("seed %d", seed).isEqualTo(set.add(base + at));
      }
      assertThat(tracker.ranges())
          .as("ranges merge; seed %d", seed)
          .isEqualTo(set.stream().filter(number -> !set.contains(number - 1)).count());
    }
  }
}
