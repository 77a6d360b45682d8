package io.jshmem.spml.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

final class WakeRequestsTest {
  private final WakeRequests wakes = new WakeRequests();

  @Test
  void laterWakesDoNotPutTheFirstOff() {
    for (int operation = 1; operation <= 100; operation++) {
      wakes.add(operation, false);
    }
    assertThat(wakes.isDue(0)).isFalse();
    assertThat(wakes.isDue(1)).isTrue();
  }

  @Test
  void everyWakeIsCoveredByOneThatIsSentAfterItsOperationAndIsForcedIfItWas() {
    record Wanted(long after, boolean force) {}
    Random random = new Random(1);
    List<Wanted> model = new ArrayList<>();
    long submitted = 0;
    long retired = 0;
    for (int step = 0; step < 5000; step++) {
      if (random.nextBoolean()) {
        submitted += random.nextInt(3);
        model.add(new Wanted(submitted, random.nextInt(4) == 0));
        wakes.add(submitted, model.getLast().force());
      } else {
        retired = random.nextLong(retired, submitted + 1);
      }
      if (wakes.isDue(retired)) {
        long now = retired;
        boolean forced = wakes.take(now);
        model.removeIf(wanted -> wanted.after() <= now && (forced || !wanted.force()));
      }
      assertThat(wakes.isPending()).isEqualTo(!model.isEmpty());
      if (retired == submitted) {
        assertThat(model).isEmpty();
      }
    }
  }
}
