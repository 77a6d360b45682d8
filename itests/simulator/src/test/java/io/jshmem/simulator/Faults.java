package io.jshmem.simulator;

import static io.jshmem.simulator.Scheduler.MILLIS;
import static io.jshmem.simulator.Scheduler.SECONDS;

import io.jshmem.simulator.Links.Impairment;
import io.jshmem.simulator.Links.Ports;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/** The single faults. Each is mended after a time of chance, or else when all are. */
final class Faults {
  private final World world;
  private final Cluster cluster;
  private final List<Runnable> cures = new ArrayList<>();

  Faults(Cluster cluster) {
    this.world = cluster.world();
    this.cluster = cluster;
  }

  void mendAll() {
    List.copyOf(cures).forEach(this::mend);
  }

  /** Cuts some PEs off from the others: both ways, or so that they only hear or are only heard. */
  void cut(List<Pe> some, List<Pe> others) {
    BiPredicate<Pe, Pe> out = between(some, others);
    BiPredicate<Pe, Pe> in = between(others, some);
    Ports ports = world.oneOf(List.of(Ports.ALL, Ports.ALL, Ports.ALL, Ports.LOG, Ports.DATA));
    int kind = world.below(4);
    impair(
        "cut of "
            + ports
            + " "
            + some
            + (kind == 0 ? " -> " : kind == 1 ? " <- " : " <-> ")
            + others,
        Impairment.cut(kind == 0 ? out : kind == 1 ? in : out.or(in), ports));
  }

  /** Has the log's messages between some PEs and the others be lost, late and repeated. */
  void degrade(List<Pe> some, List<Pe> others) {
    Impairment poor =
        new Impairment(
            between(some, others).or(between(others, some)),
            Ports.LOG,
            world.oneOf(List.of(0.0, 0.02, 0.2, 0.6)),
            world.oneOf(List.of(0.0, 0.05, 0.3)),
            world.spread(MILLIS, 3 * SECONDS));
    impair(
        "loss %s, duplication %s and delay %d ms %s <-> %s"
            .formatted(poor.loss(), poor.duplication(), poor.delay() / MILLIS, some, others),
        poor);
  }

  void pause(List<Pe> pes) {
    pes.forEach(Pe::pause);
    mendLater("pause of " + pes, duration(), () -> pes.forEach(Pe::resume));
  }

  void kill(Pe pe) {
    cluster.kill(pe);
    if (world.chance(0.2)) {
      cluster.loseDisk(pe);
    }
    restartLater(pe);
  }

  void killHost(int host) {
    cluster.killHost(host);
    if (world.chance(0.2)) {
      cluster.pesOf(host).forEach(cluster::loseDisk);
    }
    cluster.pesOf(host).forEach(this::restartLater);
  }

  /** Cuts some hosts off and then kills them, so that only they have had the last entries. */
  void cutAndKill(List<Pe> some, List<Pe> others) {
    Impairment cut = Impairment.cut(between(some, others), Ports.ALL);
    impair("cut of ALL " + some + " -> " + others, cut);
    Run run = cluster.run();
    world.after(
        world.spread(100 * MILLIS, 2 * cluster.scenario().failureTimeout()),
        () -> {
          if (cluster.hasFaults() && cluster.run() == run) {
            some.stream().map(Pe::host).distinct().forEach(this::killHost);
          }
        });
  }

  /** Pauses a PE while another fills the log. */
  void leaveBehind(Pe pe, Pe writer) {
    if (writer != pe && writer.node().isActing()) {
      pause(List.of(pe));
      cluster.run().counters().flood(writer.node());
      cluster.run().objectCalls().enlarge(writer.node());
    }
  }

  /** Kills all PEs, or cuts the power of all hosts, and starts the job from its stores. */
  void killAll() {
    world.trace("FAULT: all are killed");
    if (world.chance(0.3)) {
      IntStream.range(0, cluster.scenario().hostCount()).forEach(cluster::killHost);
    }
    cluster.startJob();
  }

  void close(Pe pe, boolean restarts) {
    pe.node().after(0, pe.node()::closeProgram);
    if (restarts) {
      restartLater(pe);
    }
  }

  void fillDisk(int host) {
    cluster.setDiskFull(host, true);
    mendLater("full disk of host " + host, duration(), () -> cluster.setDiskFull(host, false));
  }

  private void restartLater(Pe pe) {
    if (world.chance(0.8)) {
      mendLater("absence of " + pe, duration(), () -> cluster.restart(pe));
    }
  }

  private void impair(String title, Impairment impairment) {
    cluster.links().add(impairment);
    mendLater(title, duration(), () -> cluster.links().remove(impairment));
  }

  /** Returns a time well below the failure time-out, close to it or well beyond it. */
  private long duration() {
    long timeout = cluster.scenario().failureTimeout();
    return switch (world.below(3)) {
      case 0 -> world.spread(20 * MILLIS, timeout);
      case 1 -> world.between(timeout - SECONDS, timeout + 3 * SECONDS);
      default -> world.between(timeout, 3 * timeout);
    };
  }

  private void mendLater(String title, long duration, Runnable cure) {
    world.trace("FAULT: %s", title);
    Runnable traced =
        () -> {
          world.trace("MENDED: %s", title);
          cure.run();
        };
    cures.add(traced);
    world.after(duration, () -> mend(traced));
  }

  private void mend(Runnable cure) {
    if (cures.remove(cure)) {
      cure.run();
    }
  }

  private static BiPredicate<Pe, Pe> between(List<Pe> senders, List<Pe> receivers) {
    int from = senders.stream().mapToInt(pe -> 1 << pe.number()).sum();
    int to = receivers.stream().mapToInt(pe -> 1 << pe.number()).sum();
    return (sender, receiver) ->
        sender != receiver && (from >> sender.number() & to >> receiver.number() & 1) != 0;
  }
}
