package io.jshmem.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Runs {@code -Dsimulator.seeds} seeds, or replays {@code -Dsimulator.seed} with its trace. */
class SimulationIT {
  private static final int LINES_SHOWN = 150;

  @Test
  @Timeout(value = 1, unit = TimeUnit.DAYS) // Each seed is bounded by itself.
  void everyPropertyHoldsWithEverySeed() {
    Long replayed = Long.getLong("simulator.seed");
    if (replayed != null) {
      replay(replayed);
      return;
    }
    int count = Integer.getInteger("simulator.seeds", 1_000);
    Seeds seeds = new Seeds();
    List<Long> failed =
        LongStream.range(0, count)
            .parallel()
            .filter(seed -> seeds.run(seed).isPresent())
            .boxed()
            .toList();
    System.out.println(seeds);

    assertThat(failed).withFailMessage(() -> describe(failed.getFirst(), seeds)).isEmpty();
    assertThat(Situation.values())
        .as("the situations that less than one seed in a thousand reaches")
        .filteredOn(situation -> seeds.count(situation) < count / 1_000)
        .isEmpty();
  }

  private static void replay(long seed) {
    Seeds.trace(seed, Bug.NONE).forEach(System.out::println);
    assertThat(new Seeds().run(seed)).isEmpty();
  }

  @Test
  void seedGivesTheSameRunEachTimeAndWithoutItsTrace() {
    for (long seed = 0; seed < 15; seed++) {
      World silent = new World(seed, null);
      new Simulation(silent, Bug.NONE).run();
      World traced = new World(seed, _ -> {});
      new Simulation(traced, Bug.NONE).run();

      assertThat(traced.now()).as("the end of seed %d", seed).isEqualTo(silent.now());
      assertThat(traced.newRandom().nextLong())
          .as("the choices of seed %d", seed)
          .isEqualTo(silent.newRandom().nextLong());
    }
  }

  private static String describe(long seed, Seeds seeds) {
    List<String> trace = Seeds.trace(seed, Bug.NONE);
    return String.join("\n", seeds.failures())
        + "\nThe end of seed "
        + seed
        + " follows; -Dsimulator.seed="
        + seed
        + " shows it all.\n"
        + trace.getFirst()
        + "\n"
        + String.join("\n", trace.subList(Math.max(1, trace.size() - LINES_SHOWN), trace.size()));
  }
}
