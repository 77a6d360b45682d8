package io.jshmem.simulator;

import static io.jshmem.simulator.Property.FAIR_EXPULSION;

import io.jshmem.control.Member;
import io.jshmem.spi.ConsensusComponent.FaultModel;
import java.util.List;
import java.util.stream.IntStream;

/** Which faults a seed may have, and so who may be expelled. */
sealed interface FaultPlan {
  /** Causes a fault, at the given PE if the plan allows that. */
  void strike(Pe target);

  /** Checks that the faults explain an expulsion. */
  default void checkExpulsion(Member member) {}

  /** Returns whether all PEs may be killed at once. */
  default boolean killsAll() {
    return this instanceof Chaos || this instanceof NoDeaths;
  }

  /** Returns whether the steps of rounds may also fail by themselves. */
  default boolean failsSteps() {
    return true;
  }

  static FaultPlan choose(Cluster cluster, Faults faults) {
    World world = cluster.world();
    Scenario scenario = cluster.scenario();
    if (scenario.model() == FaultModel.NONE) {
      return new NoDeaths(cluster, faults);
    }
    if (scenario.hostCount() >= 3 && world.chance(0.35)) {
      int first = world.below(scenario.hostCount());
      List<Pe> victims =
          IntStream.range(first, first + 1 + world.below((scenario.hostCount() - 1) / 2))
              .mapToObj(host -> cluster.pesOf(host % scenario.hostCount()))
              .flatMap(List::stream)
              .toList();
      return new Minority(cluster, faults, victims);
    }
    if (scenario.hostCount() >= 3 && world.chance(0.15)) {
      return new OneLink(cluster, faults);
    }
    return new Chaos(cluster, faults);
  }

  private static List<Pe> allBut(Cluster cluster, List<Pe> some) {
    return cluster.pes().stream().filter(pe -> !some.contains(pe)).toList();
  }

  /** Anything may happen to anybody. */
  record Chaos(Cluster cluster, Faults faults) implements FaultPlan {
    @Override
    public void strike(Pe target) {
      World world = cluster.world();
      List<Pe> host = cluster.pesOf(target.host());
      Pe other = world.oneOf(cluster.pes());
      boolean hasNetwork = cluster.scenario().model() == FaultModel.PARTITION;
      int side = world.below(1 << cluster.scenario().hostCount());
      List<Pe> some = cluster.pes().stream().filter(pe -> (side >> pe.host() & 1) != 0).toList();
      // Seldom, as it takes long to simulate.
      if (world.chance(0.008)) {
        faults.leaveBehind(target, other);
        return;
      }
      switch (world.below(hasNetwork ? 25 : 14)) {
        case 0, 1 -> faults.pause(List.of(target));
        case 2 -> faults.pause(host);
        case 3, 4, 5 -> faults.kill(target);
        case 6, 7 -> faults.killHost(target.host());
        case 8, 9 -> faults.close(target, true);
        case 10 -> faults.fillDisk(target.host());
        case 11 -> cluster.acting().stream().findFirst().ifPresent(cluster::evictDead);
        case 12 -> faults.killAll();
        case 13 -> target.node().dataPlane().loseRoute(other);
        case 14, 15 -> faults.cut(host, allBut(cluster, host));
        case 16, 17 -> faults.cut(some, allBut(cluster, some));
        case 18, 19 -> faults.cutAndKill(some, allBut(cluster, some));
        case 20 -> faults.cut(List.of(target), cluster.pes());
        case 21 -> faults.cut(host, cluster.pesOf(other.host()));
        case 22 -> faults.cut(List.of(target), List.of(other));
        case 23 -> faults.degrade(host, cluster.pes());
        default -> faults.degrade(cluster.pes(), cluster.pes());
      }
    }

    @Override
    public String toString() {
      return "any fault";
    }
  }

  /** Less than half of the hosts are at fault, towards all the others alike. */
  record Minority(Cluster cluster, Faults faults, List<Pe> victims) implements FaultPlan {
    @Override
    public void strike(Pe target) {
      World world = cluster.world();
      Pe victim = victims.contains(target) ? target : world.oneOf(victims);
      List<Pe> some = world.oneOf(List.of(List.of(victim), cluster.pesOf(victim.host()), victims));
      switch (world.below(10)) {
        case 0, 1 -> faults.pause(some);
        case 2 -> faults.kill(victim);
        case 3 -> faults.killHost(victim.host());
        case 4 -> faults.close(victim, true);
        case 5 -> faults.degrade(some, allBut(cluster, some));
        default -> faults.cut(some, allBut(cluster, some));
      }
    }

    @Override
    public void checkExpulsion(Member member) {
      FAIR_EXPULSION.check(
          victims.contains(cluster.pes().get(member.pe())),
          "PE %d %s, though only %s had faults",
          member.pe(),
          member.cause(),
          victims);
    }

    @Override
    public boolean failsSteps() {
      return false;
    }

    @Override
    public String toString() {
      return "faults of " + victims;
    }
  }

  /** Two PEs lose only each other. */
  final class OneLink implements FaultPlan {
    private final Faults faults;
    private final Pe one;
    private final Pe other;
    private Member expelled;

    OneLink(Cluster cluster, Faults faults) {
      this.faults = faults;
      this.one = cluster.world().oneOf(cluster.pes());
      this.other = cluster.world().oneOf(allBut(cluster, List.of(one)));
    }

    @Override
    public void strike(Pe target) {
      if (expelled == null) {
        faults.cut(List.of(one), List.of(other));
      }
    }

    @Override
    public void checkExpulsion(Member member) {
      FAIR_EXPULSION.check(
          expelled == null
              ? member.pe() == one.number() || member.pe() == other.number()
              : member.pe() == expelled.pe(),
          "PE %d %s, though only %s and %s lost each other, and %s has gone for that",
          member.pe(),
          member.cause(),
          one,
          other,
          expelled == null ? "nobody" : "PE " + expelled.pe());
      expelled = member;
    }

    @Override
    public boolean failsSteps() {
      return false;
    }

    @Override
    public String toString() {
      return "cuts between " + one + " and " + other;
    }
  }

  /** A death would end the job, so its PEs only pause and close, or are all killed. */
  record NoDeaths(Cluster cluster, Faults faults) implements FaultPlan {
    @Override
    public void strike(Pe target) {
      switch (cluster.world().below(8)) {
        case 0 -> faults.killAll();
        case 1 -> faults.fillDisk(target.host());
        case 2, 3, 4 -> faults.close(target, false);
        default -> faults.pause(List.of(target));
      }
    }

    @Override
    public void checkExpulsion(Member member) {
      FAIR_EXPULSION.check(
          false, "PE %d %s in a job that has no deaths", member.pe(), member.cause());
    }

    @Override
    public boolean failsSteps() {
      return false;
    }

    @Override
    public String toString() {
      return "no deaths";
    }
  }
}
