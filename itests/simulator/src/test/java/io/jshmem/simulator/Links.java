package io.jshmem.simulator;

import static io.jshmem.simulator.Scheduler.MICROS;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/** The ways from each PE to each other, and the faults that are on them. */
final class Links {
  /** The log and the data plane have their own ports, so either can fail alone. */
  enum Ports {
    LOG,
    DATA,
    ALL
  }

  /**
   * A fault of some links, each in one direction.
   *
   * @param loss the share of the messages that is lost, which is 1 for a cut
   * @param delay the most that a message is late, and so may be overtaken
   */
  record Impairment(
      BiPredicate<Pe, Pe> affects, Ports ports, double loss, double duplication, long delay) {
    static Impairment cut(BiPredicate<Pe, Pe> affects, Ports ports) {
      return new Impairment(affects, ports, 1, 0, 0);
    }
  }

  private static final long LOOPBACK_LATENCY = 30 * MICROS;

  private final World world;
  private final long latency;
  private final List<Impairment> impairments = new ArrayList<>();

  Links(World world, long latency) {
    this.world = world;
    this.latency = latency;
  }

  void add(Impairment impairment) {
    impairments.add(impairment);
  }

  void remove(Impairment impairment) {
    impairments.remove(impairment);
  }

  void heal() {
    impairments.clear();
  }

  long latency(Pe from, Pe to) {
    return from.host() == to.host() ? LOOPBACK_LATENCY : latency;
  }

  /** Returns whether neither direction is cut. */
  boolean connects(Pe one, Pe other, Ports port) {
    for (Impairment each : impairments) {
      if (each.loss == 1
          && (each.ports == port || each.ports == Ports.ALL)
          && (each.affects.test(one, other) || each.affects.test(other, one))) {
        return false;
      }
    }
    return true;
  }

  /** Carries a message of the log, which may arrive never or twice. */
  void carry(Pe from, Pe to, Runnable arrival) {
    long delay = latency(from, to);
    for (Impairment each : impairments) {
      if (each.ports != Ports.DATA && each.affects.test(from, to)) {
        if (world.chance(each.loss)) {
          return;
        }
        if (world.chance(each.duplication)) {
          world.reach(Situation.MESSAGE_DUPLICATED);
          world.after(delay + world.between(0, 2 * each.delay), arrival);
        }
        delay += world.between(0, each.delay);
      }
    }
    world.after(delay, arrival);
  }
}
