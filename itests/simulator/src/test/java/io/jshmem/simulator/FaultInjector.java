package io.jshmem.simulator;

import static io.jshmem.simulator.Scheduler.MICROS;
import static io.jshmem.simulator.Scheduler.MILLIS;

import io.jshmem.control.Command;
import io.jshmem.control.Round;
import java.util.List;

/** Causes the faults of a plan, and aims some at moments that chance alone would seldom meet. */
final class FaultInjector implements LogTree.Listener, Moments {
  private final World world;
  private final Cluster cluster;
  private final Faults faults;
  private final FaultPlan plan;

  /** That of a fault in a step of a join. The other chances follow from it. */
  private final double chance;

  private long lastStep;

  FaultInjector(Cluster cluster, Faults faults, FaultPlan plan) {
    this.world = cluster.world();
    this.cluster = cluster;
    this.faults = faults;
    this.plan = plan;
    this.chance = world.oneOf(List.of(0.0, 0.05, 0.2));
  }

  void strike(Pe target) {
    if (mayStrike()) {
      plan.strike(target);
    }
  }

  @Override
  public void onEntry(LogTree.Entry before, LogTree.Entry entry, Node node) {
    Round round = node.state().round().orElse(null);
    if (round == null || round.step() == lastStep || !mayStrike()) {
      return;
    }
    lastStep = round.step();
    boolean isJoin = round.subject() instanceof Command.Join;
    if (world.chance(isJoin ? chance : chance / 2)) {
      world.reach(isJoin ? Situation.FAULT_DURING_JOIN : Situation.FAULT_DURING_SWAP);
      Pe target =
          round.subject() instanceof Command.Join join && world.chance(0.5)
              ? cluster.pes().get(join.pe())
              : world.oneOf(cluster.pes());
      soon(() -> plan.strike(target));
    }
  }

  @Override
  public void onAcknowledgement() {
    if (plan.killsAll() && world.chance(chance / 10)) {
      soon(faults::killAll);
    }
  }

  @Override
  public void onLongHold(Pe holder) {
    if (world.chance(4 * chance)) {
      soon(() -> plan.strike(holder));
    }
  }

  private void soon(Runnable fault) {
    world.after(
        world.spread(MICROS, 50 * MILLIS),
        () -> {
          if (mayStrike()) {
            fault.run();
          }
        });
  }

  private boolean mayStrike() {
    return cluster.hasFaults() && cluster.run().hasStarted();
  }
}
