package io.jshmem.simulator;

import io.jshmem.control.Member;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The hosts, their PEs and their network, and what an operator or bad luck can do to them. */
final class Cluster {
  private final World world;
  private final Scenario scenario;
  private final Bug bug;
  private final Links links;
  private final List<Pe> pes;
  private final boolean[] fullDisks;
  private final List<LogTree.Listener> listeners = new ArrayList<>();
  private final Stores stores;
  private final Tokens tokens;
  private Moments moments = new Moments() {};
  private boolean hasFaults;
  private boolean stepsMayFail;
  private Run run;

  Cluster(World world, Scenario scenario, Bug bug) {
    this.world = world;
    this.scenario = scenario;
    this.bug = bug;
    this.links = new Links(world, scenario.latency());
    this.fullDisks = new boolean[scenario.hostCount()];
    this.pes =
        IntStream.range(0, scenario.size())
            .mapToObj(pe -> new Pe(world, pe, scenario.hosts().get(pe)))
            .toList();
    this.stores = new Stores(world, pes);
    this.tokens = new Tokens(world, scenario.hasStore());
    listen((_, entry, node) -> stores.onEntry(entry, node.names().table()));
  }

  World world() {
    return world;
  }

  Scenario scenario() {
    return scenario;
  }

  Bug bug() {
    return bug;
  }

  Links links() {
    return links;
  }

  List<Pe> pes() {
    return pes;
  }

  List<Pe> pesOf(int host) {
    return pes.stream().filter(pe -> pe.host() == host).toList();
  }

  Run run() {
    return run;
  }

  /** Returns the nodes whose programs run. */
  List<Node> acting() {
    return pes.stream().map(Pe::node).filter(Node::isActing).toList();
  }

  void listen(LogTree.Listener listener) {
    listeners.add(listener);
  }

  boolean stepsMayFail() {
    return stepsMayFail;
  }

  boolean hasFaults() {
    return hasFaults;
  }

  void beginFaults(boolean failsSteps) {
    hasFaults = true;
    stepsMayFail = failsSteps;
  }

  void endFaults() {
    hasFaults = false;
    stepsMayFail = false;
  }

  Moments moments() {
    return moments;
  }

  void watch(Moments watcher) {
    moments = watcher;
  }

  Stores stores() {
    return stores;
  }

  Tokens tokens() {
    return tokens;
  }

  boolean isDiskFull(int host) {
    return fullDisks[host];
  }

  void setDiskFull(int host, boolean isFull) {
    fullDisks[host] = isFull;
  }

  /** Kills what is left of the job, and starts all its PEs. */
  void startJob() {
    if (run != null) {
      pes.forEach(pe -> pe.kill(true));
      links.heal();
      Arrays.fill(fullDisks, false);
    }
    world.trace("the job starts");
    run =
        new Run(
            this,
            (before, entry, node) -> listeners.forEach(each -> each.onEntry(before, entry, node)));
  }

  void kill(Pe pe) {
    world.trace("FAULT: %s is killed", pe);
    pe.kill(false);
  }

  void killHost(int host) {
    world.trace("FAULT: host %d goes down, with %s", host, pesOf(host));
    for (Pe pe : pesOf(host)) {
      pe.kill(true);
      pe.disk().losePower(world);
    }
  }

  void loseDisk(Pe pe) {
    world.trace("FAULT: %s loses its disk", pe);
    pe.disk().lose();
  }

  void restart(Pe pe) {
    if (!pe.isRunning()) {
      world.trace("%s starts again", pe);
      pesOf(pe.host()).forEach(Pe::bootHost);
      pe.start();
      run.rejoin(pe);
    }
  }

  /**
   * Does what {@code jshmem evict} does, on one node and for each of its members that is dead. It
   * is the operator's word that the job does not go on elsewhere, so the operator never gives it to
   * a PE that was expelled unawares while other members run. That would start a second job.
   */
  void evictDead(Node node) {
    List<Node> members =
        run.tree().latest().members().stream()
            .filter(any -> !any.hasFailed())
            .map(run::nodeOf)
            .toList();
    if (!members.contains(node) && !members.stream().allMatch(Node::hasEnded)) {
      return;
    }
    for (Member member : node.state().memberTable().living().toList()) {
      if (run.nodeOf(member).hasEnded()) {
        world.reach(Situation.EVICTION);
        world.trace("the operator tells %s to evict PE %d", node, member.pe());
        node.after(0, () -> node.control().evict(member));
      }
    }
  }

  /** Returns whether no PE is left that takes itself for a member, so that none can rejoin. */
  boolean areContactsDead() {
    return pes.stream()
        .map(Pe::node)
        .allMatch(node -> node.hasEnded() || node.control().self().isEmpty());
  }
}
