package io.jshmem.simulator;

import static io.jshmem.simulator.Scheduler.MICROS;
import static io.jshmem.simulator.Scheduler.MILLIS;
import static io.jshmem.simulator.Scheduler.SECONDS;

import io.jshmem.control.Command;
import io.jshmem.control.Effects;
import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import io.jshmem.control.Round;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Stands for the runtime around one node: its routes to its peers, and its fencing. */
final class DataPlane implements Effects {
  /** The route to one incarnation. */
  private static final class Route {
    final MemberId id;
    final Node peer;
    long heardAt;
    boolean isGivenUp;
    boolean hasFailed;
    boolean isFenced;

    Route(MemberId id, Node peer, long now) {
      this.id = id;
      this.peer = peer;
      this.heardAt = now;
    }
  }

  private final World world;
  private final Run run;
  private final Node node;
  private final Route[] routes;
  private final StepWorker worker;

  /** The runtime gives a route up only if a call is blocked on it. */
  private final boolean hasBlockedCalls;

  private boolean hasMajority = true;
  private long majorityLostAt;
  private long lookedAt;

  DataPlane(Run run, Node node) {
    this.world = run.world();
    this.run = run;
    this.node = node;
    this.routes = new Route[run.scenario().size()];
    this.worker = new StepWorker(run, node, this);
    this.hasBlockedCalls = world.chance(0.3);
  }

  /** Returns the settings that this PE works with. */
  Map<String, String> settings() {
    return worker.settings();
  }

  void adopt(Map<String, String> settings) {
    worker.settings().putAll(settings);
  }

  /** Returns whether an operation on a peer's memory would complete now. */
  boolean reaches(Node peer) {
    if (peer == node) {
      return true;
    }
    return !peer.hasEnded()
        && !refuses(peer)
        && !peer.dataPlane().refuses(node)
        && (isMapped(peer)
            || (!peer.pe().isPaused()
                && run.links().connects(node.pe(), peer.pe(), Links.Ports.DATA)));
  }

  /** Gives the route to a PE up for good, as after an error of its transport. */
  void loseRoute(Pe pe) {
    Route route = routes[pe.number()];
    if (route != null && route.peer != node && !isMapped(route.peer)) {
      world.trace("FAULT: %s loses its route to %s", node, route.peer);
      route.isGivenUp = true;
    }
  }

  @Override
  public void onMembers(List<Member> members) {
    for (Member member : members) {
      Route route = routeTo(member);
      if (route.peer == node && member.hasFailed()) {
        node.leave("is out of the job: it " + member.cause(), true);
      } else if (member.hasFailed() && !route.hasFailed) {
        route.hasFailed = true;
        node.after(world.spread(100 * MICROS, 100 * MILLIS), () -> route.isFenced = true);
      }
    }
  }

  @Override
  public void perform(Round round, Consumer<Command.StepDone> report) {
    worker.perform(round, report);
  }

  @Override
  public void finishRound() {
    worker.finishRound();
  }

  @Override
  public void onMajority(boolean hasIt) {
    world.reach(hasIt ? Situation.MAJORITY_REGAINED : Situation.MAJORITY_LOST);
    world.trace("%s has %s", node, hasIt ? "the majority again" : "no majority");
    hasMajority = hasIt;
    majorityLostAt = world.now();
  }

  @Override
  public boolean hasEnded(Member member) {
    Node peer = routeTo(member).peer;
    return peer.pe().host() == node.pe().host() && peer.hasEnded();
  }

  @Override
  public Link link(Member member) {
    Route route = routeTo(member);
    long now = world.now();
    discountOwnPause(now);
    if (route.isGivenUp) {
      return Link.DISCONNECTED;
    }
    if (isMapped(route.peer) || reaches(route.peer)) {
      route.heardAt = now;
    }
    if (now - route.heardAt <= run.scenario().failureTimeout()) {
      return Link.WORKING;
    }
    if (hasBlockedCalls && !hasMajority && now - majorityLostAt > SECONDS) {
      world.reach(Situation.ROUTE_GIVEN_UP);
      world.trace("%s gives up its route to %s", node, route.peer);
      route.isGivenUp = true;
      return Link.DISCONNECTED;
    }
    return Link.SILENT;
  }

  @Override
  public boolean isFenced(Member member) {
    return routeTo(member).isFenced;
  }

  @Override
  public Member.Status departure(MemberId member) {
    int pe = member.pe();
    return routes[pe] == null ? Member.Status.ACTIVE : routes[pe].peer.departure();
  }

  private boolean refuses(Node peer) {
    Route route = routes[peer.pe().number()];
    if (route == null) {
      return false;
    }
    return route.peer == peer
        ? route.isGivenUp || route.isFenced
        : !peer.isJoining() && peer.control().self().stream().anyMatch(id -> isOlder(id, route.id));
  }

  private static boolean isOlder(MemberId one, MemberId other) {
    return one.incarnation() < other.incarnation();
  }

  private boolean isMapped(Node peer) {
    return run.scenario().isMapped() && peer.pe().host() == node.pe().host();
  }

  private void discountOwnPause(long now) {
    if (now - lookedAt > 200 * MILLIS) {
      for (Route route : routes) {
        if (route != null) {
          route.heardAt = Math.min(now, route.heardAt + now - lookedAt);
        }
      }
    }
    lookedAt = now;
  }

  private Route routeTo(Member member) {
    Route route = routes[member.pe()];
    if (route == null || !route.id.equals(member.id())) {
      route = new Route(member.id(), run.nodeOf(member), world.now());
      routes[member.pe()] = route;
    }
    return route;
  }
}
