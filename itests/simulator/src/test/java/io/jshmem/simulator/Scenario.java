package io.jshmem.simulator;

import static io.jshmem.simulator.Scheduler.MICROS;
import static io.jshmem.simulator.Scheduler.MILLIS;

import io.jshmem.control.Timeouts;
import io.jshmem.spi.ConsensusComponent.FaultModel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The job that is simulated.
 *
 * @param hosts each PE's
 * @param model selects the {@code consensus} component
 * @param latency of a message between hosts
 * @param pollPeriod how long a control thread sleeps if nothing wakes it
 * @param wakeTime the longest that it takes to wake
 * @param isMapped whether the PEs of one host share memory, or use the network too
 */
record Scenario(
    List<Integer> hosts,
    FaultModel model,
    Timeouts timeouts,
    long latency,
    long pollPeriod,
    long wakeTime,
    boolean isMapped,
    boolean hasStore) {

  static Scenario choose(World world) {
    int pes = 2 + world.below(6);
    FaultModel model =
        world.chance(0.8)
            ? FaultModel.PARTITION
            : world.chance(0.7) ? FaultModel.CRASH : FaultModel.NONE;
    int hosts =
        model == FaultModel.CRASH
            ? 1
            : Math.min(pes, world.oneOf(List.of(1, 2, 2, 3, 3, 3, 4, 5, 5)));
    return new Scenario(
        place(world, pes, hosts),
        model,
        new Timeouts(
            Duration.ofSeconds(world.oneOf(List.of(3, 6, 6, 6))),
            Duration.ofSeconds(world.oneOf(List.of(5, 15)))),
        world.spread(50 * MICROS, 10 * MILLIS),
        // Mostly longer than the real 20 ms, which is harder on the code and cheaper to simulate.
        (world.chance(0.1) ? 20 : 50) * MILLIS,
        world.spread(300 * MICROS, 20 * MILLIS),
        world.chance(0.85),
        world.chance(0.7));
  }

  /** Returns a host for each PE, so that every host has one. */
  static List<Integer> place(World world, int pes, int hosts) {
    List<Integer> placed = new ArrayList<>();
    IntStream.range(0, pes).forEach(pe -> placed.add(pe < hosts ? pe : world.below(hosts)));
    Collections.shuffle(placed, world.newRandom());
    return placed;
  }

  int size() {
    return hosts.size();
  }

  int hostCount() {
    return Collections.max(hosts) + 1;
  }

  long failureTimeout() {
    return timeouts.failure().toNanos();
  }
}
