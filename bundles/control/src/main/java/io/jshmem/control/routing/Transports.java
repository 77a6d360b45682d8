package io.jshmem.control.routing;

import io.jshmem.ShmemException;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.FailurePolicy;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.PeerWindow;
import io.jshmem.runtime.route.RouteEpoch;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.util.EventRecorder;
import io.jshmem.spi.Job;
import io.jshmem.spi.Region;
import io.jshmem.spi.Rendezvous;
import io.jshmem.spi.SpmlComponent;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The transports that run on this PE, and the routes over them. They change through a {@link
 * RoutePlan}, on one thread at a time.
 */
public final class Transports implements AutoCloseable {
  private final LocalPe pe;
  private final Routes routes;
  private final MembershipView membership;

  private final Regions regions;
  private final Rendezvous rendezvous;

  private final RouteFailover failover;
  private final PinnableMemory pinnable;
  private final TransportRegistry registry;
  private final RoutePlan.Context plans;

  public Transports(
      LocalPe pe,
      Routes routes,
      MembershipView membership,
      FailurePolicy policy,
      EventRecorder events,
      Regions regions,
      Rendezvous rendezvous) {
    this.pe = pe;
    this.routes = routes;
    this.membership = membership;
    this.regions = regions;
    this.rendezvous = rendezvous;
    this.registry = new TransportRegistry(pe.job(), this::region, this::onChange);
    this.failover = new RouteFailover(pe.job(), routes, policy, events, registry, rendezvous);
    this.pinnable = new PinnableMemory(pe.job(), regions);
    this.plans =
        new RoutePlan.Context(routes, membership, policy, registry, regions::mapping, rendezvous);
  }

  /** Begins a change of the transports and routes; see {@link RoutePlan}. */
  public RoutePlan plan(Job next, List<SpmlComponent> components, boolean strict) {
    return new RoutePlan(plans, next, components, strict);
  }

  /** Returns the name of the best transport. */
  public String best() {
    return registry.table().transports().stream()
        .map(RunningTransport::name)
        .findFirst()
        .orElse("none");
  }

  /**
   * Returns the name of the best transport that a route uses, or with no routes {@link #best}. The
   * two differ if no peer has the best one.
   */
  public String bestInUse() {
    return registry.table().transports().stream()
        .map(RunningTransport::name)
        .filter(name -> routes.all().anyMatch(peer -> peer.transport().equals(name)))
        .findFirst()
        .orElseGet(this::best);
  }

  /** Returns whether peers may depend on this process to reach its memory. */
  public boolean servesMemory() {
    return !routes.areAllMapped()
        || registry.table().transports().stream()
            .anyMatch(running -> !running.component().givesMappings());
  }

  public boolean uses(SpmlComponent component) {
    return registry.table().transports().stream()
        .anyMatch(running -> running.component().equals(component));
  }

  /** Returns whether a second transport could take over the route to a peer. */
  public boolean hasAlternative(int other) {
    TransportTable present = registry.table();
    return present.transports().stream()
            .filter(running -> !running.component().givesMappings())
            .filter(running -> present.infos().get(other).containsKey(running.key()))
            .count()
        > 1;
  }

  public long failovers() {
    return failover.count();
  }

  /**
   * Checks for deaths over the network, unless the rendezvous detects them. Call it a few times a
   * second.
   */
  public void watchPeers() {
    if (!rendezvous.seesDeaths()) {
      failover.watchNext();
    }
  }

  /** Makes the transports refuse all further traffic from the PEs that have failed so far. */
  public void fenceFailed() {
    registry.fenceFailed();
  }

  /** Returns whether a running transport could not fence a failed PE, and so must be restarted. */
  public boolean hasUnfenced() {
    return registry.hasUnfenced();
  }

  /** Returns this PE's peer info. */
  public Map<String, String> info() {
    return registry.table().infos().get(pe.job().pe());
  }

  /** Records the peer info of a PE that is about to rejoin, and returns a route to it. */
  public RouteEpoch connectRejoined(int other, Map<String, String> info) {
    return registry
        .setInfo(other, info)
        .choose(other, RouteEpoch.none(), _ -> true)
        .orElseThrow(
            () ->
                new ShmemException(
                    "no transport reaches PE "
                        + other
                        + ": PE "
                        + pe.job().pe()
                        + " has "
                        + RunningTransport.namesOn(info())
                        + " and that one "
                        + RunningTransport.namesOn(info)));
  }

  /**
   * Returns the PEs to which there is neither a route nor a mapping, so that not even control
   * messages reach them.
   */
  public List<Integer> unreachablePes() {
    return routes
        .all()
        .filter(peer -> peer.switcher().epoch().isNone() && !peer.switcher().isLost())
        .map(PeerWindow::pe)
        .filter(other -> regions.mapping(other).isEmpty())
        .toList();
  }

  /**
   * Starts every transport that can start, and connects to the PEs that are {@link
   * #unreachablePes}, at their last known addresses. Returns the peer info that they need to
   * connect back.
   */
  public Map<String, String> reconnectUnreachable(Job next, List<SpmlComponent> components) {
    RoutePlan plan = plan(next, components, false);
    Map<String, String> info = plan.startAll();
    List<RunningTransport> all =
        Stream.concat(plan.transports().stream(), registry.table().transports().stream())
            .distinct()
            .toList();
    registry.adopt(registry.table().with(all));
    unreachablePes().forEach(other -> updatePeer(other, registry.table().infos().get(other)));
    return info;
  }

  /** Records a PE's new peer info, and connects to it if there is no route. */
  public void updatePeer(int other, Map<String, String> info) {
    registry.setInfo(other, info);
    RouteEpoch present = pe.window(other).switcher().epoch();
    if (present.isNone()) {
      registry
          .table()
          .choose(other, present, _ -> true)
          .ifPresent(epoch -> routes.swap(Map.of(other, epoch)));
    }
  }

  /** Stops using a component without a round, because its bundle is stopping and cannot wait. */
  public void stopUsing(SpmlComponent component) {
    TransportTable before = registry.table();
    registry.adopt(
        before.with(
            before.transports().stream()
                .filter(running -> !running.component().equals(component))
                .toList()));
    for (RunningTransport stopped : before.transports()) {
      if (!registry.table().transports().contains(stopped)) {
        routes
            .all()
            .filter(peer -> peer.switcher().epoch().origin().start() == stopped.start())
            .forEach(
                peer -> {
                  RouteEpoch next =
                      registry
                          .table()
                          .choose(peer.pe(), peer.switcher().epoch(), _ -> true)
                          .orElseGet(RouteEpoch::none);
                  routes.swap(Map.of(peer.pe(), next));
                  peer.switcher().retire();
                });
        registry.stop(stopped);
      }
    }
  }

  /** Makes every call that is on a transport throw, so that no thread stays in one. */
  public void abandonRoutes() {
    routes
        .all()
        .forEach(
            peer ->
                peer.switcher()
                    .abandon(
                        () -> new ShmemException("PE " + pe.job().pe() + " has left the job")));
  }

  @Override
  public void close() {
    abandonRoutes();
    List<RunningTransport> last = registry.table().transports();
    registry.adopt(registry.table().with(List.of()));
    last.forEach(registry::stop);
  }

  private void onChange(TransportTable next) {
    failover.discardLivenessRoute();
    pe.waits()
        .poll(
            next.transports().stream()
                .filter(running -> !running.component().givesMappings())
                .map(RunningTransport::transport)
                .toList());
  }

  private Region region(Job settings) {
    return new TransportRegion(
        pe, membership, settings, regions, pinnable, rendezvous.networkAddress(), failover::report);
  }
}
