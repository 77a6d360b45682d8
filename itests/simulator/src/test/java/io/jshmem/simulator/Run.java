package io.jshmem.simulator;

import static io.jshmem.simulator.Scheduler.MILLIS;
import static io.jshmem.simulator.Scheduler.SECONDS;

import io.jshmem.control.Member;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The job from one start until all its PEs are gone. Only the stores outlast it. */
final class Run {
  private final Cluster cluster;
  private final World world;
  private final Logs logs;
  private final Map<String, Node> byAddress = new HashMap<>();
  private final Swaps swaps;
  private final List<Workload> workloads;
  private final Counters counters;
  private final ObjectCalls objectCalls;
  private final Locks locks;
  private final LogTree tree;
  private int readyFounders;

  /** What the rendezvous knows: the address of each PE's latest member. */
  private final List<String> notices = new ArrayList<>();

  Run(Cluster cluster, LogTree.Listener listener) {
    this.cluster = cluster;
    this.world = cluster.world();
    this.logs = openLogs();
    this.swaps = new Swaps(world, this::nodeOf);
    Names names = new Names(this, cluster.stores());
    this.counters = new Counters(world);
    this.locks = new Locks(this, names, cluster.tokens());
    this.objectCalls = new ObjectCalls(this);
    this.workloads =
        List.of(counters, swaps, new Votes(world, this::nodeOf), names, locks, objectCalls);
    List<Member> founders = new ArrayList<>();
    for (Pe pe : cluster.pes()) {
      pe.start();
      String address = open(pe, List.of()).address();
      notices.add(address);
      founders.add(Member.initial(pe.number(), hostName(pe), address));
    }
    Pe loader = cluster.stores().chooseLatest();
    cluster.pes().forEach(pe -> pe.node().found(founders, pe == loader, this::onFounderReady));
    this.tree =
        new LogTree(
            world,
            cluster.pes().getFirst().node().state().memberTable().all(),
            member -> nodeOf(member).hasEnded(),
            listener);
  }

  static String hostName(Pe pe) {
    return "host" + pe.host();
  }

  World world() {
    return world;
  }

  Scenario scenario() {
    return cluster.scenario();
  }

  Links links() {
    return cluster.links();
  }

  Bug bug() {
    return cluster.bug();
  }

  boolean stepsMayFail() {
    return cluster.stepsMayFail();
  }

  boolean hasFaults() {
    return cluster.hasFaults();
  }

  boolean isDiskFull(Pe pe) {
    return cluster.isDiskFull(pe.host());
  }

  Moments moments() {
    return cluster.moments();
  }

  /** Returns whether the programs have begun. A start with a fault fails, and is not simulated. */
  boolean hasStarted() {
    return readyFounders == scenario().size();
  }

  Counters counters() {
    return counters;
  }

  ObjectCalls objectCalls() {
    return objectCalls;
  }

  Locks locks() {
    return locks;
  }

  Logs logs() {
    return logs;
  }

  LogTree tree() {
    return tree;
  }

  Swaps swaps() {
    return swaps;
  }

  List<Workload> workloads() {
    return workloads;
  }

  List<Node> nodes() {
    return cluster.pes().stream().map(Pe::node).toList();
  }

  Node nodeOf(Member member) {
    return byAddress.get(member.address());
  }

  /** Has a PE's process, which has no open node, ask to rejoin. */
  void rejoin(Pe pe) {
    for (Pe other : cluster.pes()) {
      if (other.node().isActing()) {
        notices.set(other.number(), other.node().address());
      }
    }
    open(pe, List.copyOf(notices)).join();
  }

  /** Has the process of a node that has closed open another, as a server does. */
  void rejoinSoon(Node closed) {
    Pe pe = closed.pe();
    long starts = pe.starts();
    world.after(
        world.spread(10 * MILLIS, SECONDS),
        () -> {
          if (pe.isRunning() && pe.starts() == starts) {
            rejoin(pe);
          }
        });
  }

  private void onFounderReady() {
    if (++readyFounders == scenario().size()) {
      cluster.pes().forEach(pe -> pe.node().startProgram());
    }
  }

  private Node open(Pe pe, List<String> contacts) {
    Node node = new Node(this, pe, "pe" + pe.number() + "." + pe.nextNode(), contacts);
    pe.setNode(node);
    byAddress.put(node.address(), node);
    return node;
  }

  private Logs openLogs() {
    return switch (scenario().model()) {
      case PARTITION -> {
        world.reach(Situation.RAFT_LOG);
        yield new RaftLogs(world, links());
      }
      case CRASH -> {
        world.reach(Situation.HOST_LOG);
        yield new HostLogs(scenario().size(), () -> cluster.isDiskFull(0));
      }
      case NONE -> {
        world.reach(Situation.FIXED_LOG);
        yield new FixedLogs(world, links(), scenario().size());
      }
    };
  }
}
