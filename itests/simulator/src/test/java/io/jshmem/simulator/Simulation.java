package io.jshmem.simulator;

import static io.jshmem.simulator.Property.FAIR_EXPULSION;
import static io.jshmem.simulator.Property.ONE_LOG;
import static io.jshmem.simulator.Property.RECOVERY;
import static io.jshmem.simulator.Scheduler.MILLIS;
import static io.jshmem.simulator.Scheduler.SECONDS;

import io.jshmem.control.Member;
import io.jshmem.spi.ConsensusComponent.FaultModel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** One seed: a job works through a time of faults, recovers, comes to rest and is checked. */
final class Simulation {
  /** From the last fault until all works again. A step may hang for 20 s of that. */
  private static final long RECOVERY_LIMIT = 60 * SECONDS;

  /** An operator who sees a PE without a majority for so long evicts the dead. */
  private static final long OPERATOR_DELAY = 2 * SECONDS;

  private final World world;
  private final Scheduler scheduler;
  private final Cluster cluster;
  private final Faults faults;
  private final FaultPlan plan;
  private final FaultInjector injector;
  private boolean hasRecovered;
  private long recoveryTime;

  Simulation(World world, Bug bug) {
    this.world = world;
    this.scheduler = world.scheduler();
    this.cluster = new Cluster(world, Scenario.choose(world), bug);
    this.faults = new Faults(cluster);
    this.plan = FaultPlan.choose(cluster, faults);
    this.injector = new FaultInjector(cluster, faults, plan);
    cluster.listen(new LogWatcher(cluster, this::onExpulsion));
    cluster.listen(injector);
    cluster.watch(injector);
    world.trace("%s, with %s", cluster.scenario(), plan);
  }

  void run() {
    cluster.startJob();
    cluster.beginFaults(plan.failsSteps());
    long period = world.spread(SECONDS, 8 * SECONDS);
    repeatDuringFaults(period, () -> injector.strike(world.oneOf(cluster.pes())));
    repeatDuringFaults(300 * MILLIS, this::work);
    repeatDuringFaults(2 * SECONDS, this::startIfDeserted);
    scheduler.runFor(
        (world.chance(0.02) ? 15 : world.between(2, 4)) * cluster.scenario().failureTimeout());
    stopFaults();
    long mendedAt = world.now();
    recover(mendedAt + RECOVERY_LIMIT);
    recoveryTime = world.now() - mendedAt;
    checkAtRest();
  }

  /** Returns the time from the last fault until all worked again. */
  long recoveryTime() {
    return recoveryTime;
  }

  private void repeatDuringFaults(long meanPeriod, Runnable action) {
    world.after(
        world.between(0, 2 * meanPeriod),
        () -> {
          if (cluster.hasFaults()) {
            action.run();
            repeatDuringFaults(meanPeriod, action);
          }
        });
  }

  private void work() {
    Node node = world.oneOf(cluster.pes()).node();
    if (node.isActing() && !node.pe().isPaused()) {
      world.oneOf(cluster.run().workloads()).perform(node);
    }
  }

  private void onExpulsion(Member member) {
    FAIR_EXPULSION.check(!hasRecovered, "PE %d %s in a healthy job", member.pe(), member.cause());
    plan.checkExpulsion(member);
  }

  private void startIfDeserted() {
    if (cluster.areContactsDead()) {
      cluster.startJob();
    }
  }

  /** Either every PE is started again, or those that are down stay so and need an operator. */
  private void stopFaults() {
    world.trace("THE FAULTS STOP");
    cluster.endFaults();
    faults.mendAll();
    boolean restartsAll = cluster.scenario().model() != FaultModel.NONE && world.chance(0.6);
    supervise(restartsAll, world.now());
  }

  private void supervise(boolean restartsAll, long quietSince) {
    startIfDeserted();
    if (restartsAll) {
      cluster.pes().forEach(cluster::restart);
    }
    List<Node> stalled =
        cluster.pes().stream()
            .map(Pe::node)
            .filter(node -> !node.hasEnded() && node.control().lease().isLost())
            .toList();
    boolean evicts =
        !restartsAll && !stalled.isEmpty() && world.now() > quietSince + OPERATOR_DELAY;
    if (evicts) {
      cluster.evictDead(world.oneOf(stalled));
    }
    long since = evicts || stalled.isEmpty() ? world.now() : quietSince;
    world.after(500 * MILLIS, () -> supervise(restartsAll, since));
  }

  private void recover(long deadline) {
    List<String> missing = new ArrayList<>();
    do {
      RECOVERY.check(world.now() < deadline, "these still fail: %s", missing);
      await(() -> Health.complaints(cluster).isEmpty(), deadline);
      RECOVERY.check(Health.complaints(cluster).isEmpty(), "%s", Health.complaints(cluster));
      world.trace("the job looks whole");
      missing = probe();
    } while (!await(missing::isEmpty, world.now() + 5 * SECONDS)
        || !Health.complaints(cluster).isEmpty());
    hasRecovered = true;
    world.trace("THE JOB HAS RECOVERED");
  }

  /** Starts an operation of each kind, and returns a list that is empty once all have succeeded. */
  private List<String> probe() {
    List<String> missing = new ArrayList<>();
    List<Node> acting = cluster.acting();
    for (Workload workload : cluster.run().workloads()) {
      // A count is cheap, and shows that each PE gets its commands through.
      for (Node node : workload instanceof Counters ? acting : List.of(world.oneOf(acting))) {
        String title = workload.getClass().getSimpleName() + " on " + node;
        missing.add(title);
        workload.probe(node, () -> missing.remove(title));
      }
    }
    return missing;
  }

  private void checkAtRest() {
    List<Workload> workloads = cluster.run().workloads();
    await(() -> unanswered().isEmpty(), world.now() + 10 * SECONDS);
    RECOVERY.check(unanswered().isEmpty(), "no answer to %s", unanswered());
    LogTree tree = cluster.run().tree();
    long index = tree.latest().index();
    List<Node> members = cluster.acting();
    RECOVERY.check(
        await(
            () -> members.stream().allMatch(node -> node.state().index() >= index),
            world.now() + 2 * SECONDS),
        "not all get to index %d",
        index);
    RECOVERY.check(
        await(
            () ->
                workloads.stream()
                    .allMatch(each -> members.stream().allMatch(each::hasFinishedBackgroundWork)),
            world.now() + 5 * SECONDS),
        "a journal stays behind");
    for (Node node : members) {
      ONE_LOG.check(!node.place().isDropped(), "%s is on a log that was given up", node);
      tree.compare(node, node.place());
    }
    workloads.forEach(workload -> workload.checkAtRest(members));
  }

  private List<String> unanswered() {
    return cluster.run().workloads().stream().flatMap(each -> each.unanswered().stream()).toList();
  }

  private boolean await(BooleanSupplier condition, long deadline) {
    return scheduler.runUntil(condition, deadline);
  }
}
