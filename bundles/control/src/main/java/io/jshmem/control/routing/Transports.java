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
import io.jshmem.spi.Rendezvous;
import io.jshmem.spi.SpmlComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * The transports that run on this PE, and the routes over them. They change through a {@link
 * RoutePlan}, on one thread at a time.
 */
public final class Transports implements AutoCloseable {
  private final LocalPe pe;
  private final Routes routes;
  private final MembershipView membership;
  private final FailurePolicy policy;
  private final Regions regions;
  private final Rendezvous rendezvous;

  private final RouteFailover failover;
  private final PinnableMemory pinnable;
  private final List<RunningTransport> started = new CopyOnWriteArrayList<>();

  /**
   * Those that a dead PE could still reach, and that the next change of the job must start anew.
   */
  private final Set<RunningTransport> unfenced = ConcurrentHashMap.newKeySet();

  private volatile TransportTable table = TransportTable.EMPTY;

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
    this.policy = policy;
    this.regions = regions;
    this.rendezvous = rendezvous;
    this.failover = new RouteFailover(pe.job(), routes, policy, events, this, rendezvous);
    this.pinnable = new PinnableMemory(pe.job(), regions);
  }

  /** Begins a change of the transports and routes; see {@link RoutePlan}. */
  public RoutePlan plan(Job next, List<SpmlComponent> components, boolean strict) {
    return new RoutePlan(
        routes, membership, policy, this, regions, rendezvous, next, components, strict);
  }

  /** Returns the name of the best transport. */
  public String best() {
    return table.transports().stream().map(RunningTransport::name).findFirst().orElse("none");
  }

  /**
   * Returns the name of the best transport that a route uses, or with no routes {@link #best}. The
   * two differ if no peer has the best one.
   */
  public String bestInUse() {
    return table.transports().stream()
        .map(RunningTransport::name)
        .filter(name -> routes.all().anyMatch(peer -> peer.transport().equals(name)))
        .findFirst()
        .orElseGet(this::best);
  }

  /** Returns whether peers may depend on this process to reach its memory. */
  public boolean servesMemory() {
    return !routes.areAllMapped()
        || table.transports().stream().anyMatch(running -> !running.component().givesMappings());
  }

  public boolean uses(SpmlComponent component) {
    return table.transports().stream().anyMatch(running -> running.component().equals(component));
  }

  /** Returns whether a second transport could take over the route to a peer. */
  public boolean hasAlternative(int other) {
    TransportTable present = table;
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
  public synchronized void fenceFailed() {
    started.stream()
        .filter(running -> !running.transport().shutOutRefused())
        .forEach(unfenced::add);
  }

  /** Returns whether a running transport could not fence a failed PE, and so must be restarted. */
  public boolean hasUnfenced() {
    return !unfenced.isEmpty();
  }

  /** Returns this PE's peer info. */
  public Map<String, String> info() {
    return table.infos().get(pe.job().pe());
  }

  /** Records the peer info of a PE that is about to rejoin, and returns a route to it. */
  public RouteEpoch connectRejoined(int other, Map<String, String> info) {
    table = table.withInfo(other, info);
    return table
        .choose(other, RouteEpoch.none(), _ -> true, new ArrayList<>())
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
        Stream.concat(plan.transports().stream(), table.transports().stream()).distinct().toList();
    adopt(table.with(all));
    unreachablePes().forEach(other -> updatePeer(other, table.infos().get(other)));
    return info;
  }

  /** Records a PE's new peer info, and connects to it if there is no route. */
  public void updatePeer(int other, Map<String, String> info) {
    table = table.withInfo(other, info);
    RouteEpoch present = pe.window(other).switcher().epoch();
    if (present.isNone()) {
      table
          .choose(other, present, _ -> true, new ArrayList<>())
          .ifPresent(epoch -> routes.swap(Map.of(other, epoch)));
    }
  }

  /** Stops using a component without a round, because its bundle is stopping and cannot wait. */
  public void evict(SpmlComponent component) {
    TransportTable before = table;
    adopt(
        before.with(
            before.transports().stream()
                .filter(running -> !running.component().equals(component))
                .toList()));
    for (RunningTransport evicted : before.transports()) {
      if (!table.transports().contains(evicted)) {
        routes
            .all()
            .filter(peer -> peer.switcher().epoch().origin().start() == evicted.start())
            .forEach(
                peer -> {
                  RouteEpoch next =
                      table
                          .choose(peer.pe(), peer.switcher().epoch(), _ -> true, new ArrayList<>())
                          .orElseGet(RouteEpoch::none);
                  routes.swap(Map.of(peer.pe(), next));
                  peer.switcher().retire();
                });
        stop(evicted);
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
    List<RunningTransport> last = table.transports();
    adopt(table.with(List.of()));
    last.forEach(this::stop);
  }

  TransportTable table() {
    return table;
  }

  void adopt(TransportTable next) {
    table = next;
    failover.discardLivenessRoute();
    pe.waits()
        .poll(
            next.transports().stream()
                .filter(running -> !running.component().givesMappings())
                .map(RunningTransport::transport)
                .toList());
  }

  RunningTransport start(SpmlComponent component, Job next) {
    RunningTransport running =
        RunningTransport.start(
            component,
            new TransportRegion(
                pe,
                membership,
                next,
                regions,
                pinnable,
                rendezvous.networkAddress(),
                failover::report));
    started.add(running);
    return running;
  }

  boolean isUnfenced(RunningTransport running) {
    return unfenced.contains(running);
  }

  void stop(RunningTransport running) {
    try {
      running.transport().close();
    } catch (RuntimeException | LinkageError e) {
      pe.job()
          .log(System.Logger.Level.WARNING, "trouble while stopping " + running.name() + ": " + e);
    }
    synchronized (this) {
      started.remove(running);
      unfenced.remove(running);
    }
  }
}
