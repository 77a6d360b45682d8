package io.jshmem.simulator;

import static io.jshmem.simulator.Scheduler.MICROS;
import static io.jshmem.simulator.Scheduler.MILLIS;
import static io.jshmem.simulator.Scheduler.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.control.Timeouts;
import io.jshmem.names.Entry;
import io.jshmem.spi.ConsensusComponent.FaultModel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * How long the others take, in simulated time and with the default time-out, until each of them has
 * held a lock whose home has died. Each has got an entry through the log by then.
 */
class FailoverIT {
  private static final int SEEDS = Integer.getInteger("simulator.failovers", 40);
  private static final Timeouts DEFAULTS =
      new Timeouts(Duration.ofSeconds(6), Duration.ofSeconds(30));

  @Test
  void othersWorkWithinTenSecondsOfAHostsDeath() {
    assertThat(
            measure("a host's death", FaultModel.PARTITION, (all, pe) -> all.killHost(pe.host())))
        .isLessThan(10 * SECONDS);
  }

  @Test
  void othersWorkWithinASecondOfAProcesssDeathAcrossHosts() {
    assertThat(measure("a process's death, raft", FaultModel.PARTITION, Cluster::kill))
        .isLessThan(SECONDS);
  }

  @Test
  void othersWorkWithinASecondOfAProcesssDeathOnOneHost() {
    assertThat(measure("a process's death, host", FaultModel.CRASH, Cluster::kill))
        .isLessThan(SECONDS);
  }

  private static long measure(String title, FaultModel model, BiConsumer<Cluster, Pe> death) {
    long[] times =
        LongStream.range(0, SEEDS).map(seed -> failOver(seed, model, death)).sorted().toArray();
    System.out.println(
        title
            + ": median "
            + times[SEEDS / 2] / MILLIS
            + " ms, worst "
            + times[SEEDS - 1] / MILLIS
            + " ms");
    return times[SEEDS - 1];
  }

  private static long failOver(long seed, FaultModel model, BiConsumer<Cluster, Pe> death) {
    World world = new World(seed, null);
    int hosts = model == FaultModel.CRASH ? 1 : (int) world.between(3, 5);
    List<Integer> places = Scenario.place(world, (int) world.between(Math.max(2, hosts), 7), hosts);
    Scenario scenario =
        new Scenario(places, model, DEFAULTS, 250 * MICROS, 20 * MILLIS, MILLIS, true, true);
    Cluster cluster = new Cluster(world, scenario, Bug.NONE);
    cluster.startJob();
    world.scheduler().runFor(world.between(SECONDS, 2 * SECONDS));
    lockOnEach(cluster);
    if (world.chance(0.5)) {
      rejoinOneHost(cluster);
    }
    Node any = cluster.acting().getFirst();
    Entry lock = any.names().shown().entries().getFirst();

    death.accept(cluster, cluster.pes().get(any.names().homeOf(lock).member().pe()));
    long diedAt = world.now();
    lockOnEach(cluster);

    assertThat(world.reached()).contains(Situation.LOCK_MOVED);
    return world.now() - diedAt;
  }

  /** A PE that has just rejoined must not make the next failover slower. */
  private static void rejoinOneHost(Cluster cluster) {
    List<Pe> away = cluster.pesOf(cluster.world().below(cluster.scenario().hostCount()));
    away.forEach(Pe::pause);
    cluster.world().scheduler().runFor(7 * SECONDS);
    away.forEach(Pe::resume);
    await(cluster, () -> Health.complaints(cluster).isEmpty());
  }

  private static void lockOnEach(Cluster cluster) {
    List<Node> waiting = new ArrayList<>(cluster.acting());
    for (Node node : cluster.acting()) {
      cluster.run().locks().lock(node, "lock", 0, () -> waiting.remove(node));
    }
    await(cluster, waiting::isEmpty);
  }

  private static void await(Cluster cluster, BooleanSupplier condition) {
    World world = cluster.world();
    assertThat(world.scheduler().runUntil(condition, world.now() + 60 * SECONDS)).isTrue();
  }
}
