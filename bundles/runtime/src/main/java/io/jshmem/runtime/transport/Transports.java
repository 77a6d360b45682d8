package io.jshmem.runtime.transport;

import io.jshmem.ShmemException;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.route.Leg;
import io.jshmem.runtime.route.Peer;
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

/** The transports that run on this PE. They change by a {@link Plan}, on one thread at a time. */
public final class Transports implements AutoCloseable {
  final LocalPe pe;
  final Regions regions;
  final Rendezvous rendezvous;

  private final Failover failover;
  private final PinnableMemory pinnable;
  private final List<Running> started = new CopyOnWriteArrayList<>();

  /**
   * Those that a dead PE could still reach, and that the next change of the job must start anew.
   */
  private final Set<Running> exposed = ConcurrentHashMap.newKeySet();

  private volatile Lineup lineup = Lineup.EMPTY;

  public Transports(LocalPe pe, Regions regions, Rendezvous rendezvous) {
    this.pe = pe;
    this.regions = regions;
    this.rendezvous = rendezvous;
    this.failover = new Failover(this);
    this.pinnable = new PinnableMemory(pe.job(), regions);
  }

  /** Returns the name of the best one. */
  public String best() {
    return lineup.transports().stream().map(Running::name).findFirst().orElse("none");
  }

  /**
   * Returns the name of the best one that a route takes, or with no route of the best. One that no
   * peer shares runs without carrying anything.
   */
  public String bestInUse() {
    return lineup.transports().stream()
        .map(Running::name)
        .filter(name -> pe.routes().all().anyMatch(peer -> peer.transport().equals(name)))
        .findFirst()
        .orElseGet(this::best);
  }

  /** Returns whether peers may depend on this process to reach its memory. */
  public boolean serveMemory() {
    return !pe.routes().areAllMapped()
        || lineup.transports().stream().anyMatch(running -> !running.component().givesMappings());
  }

  public boolean uses(SpmlComponent component) {
    return lineup.transports().stream().anyMatch(running -> running.component().equals(component));
  }

  /** Returns whether a second transport could take over the route to a peer. */
  public boolean hasAlternative(int other) {
    Lineup present = lineup;
    return present.transports().stream()
            .filter(running -> !running.component().givesMappings())
            .filter(running -> present.cards().get(other).containsKey(running.key()))
            .count()
        > 1;
  }

  public long failovers() {
    return failover.count();
  }

  /** Looks for signs of life where the rendezvous does not. Call it a few times a second. */
  public void watchPeers() {
    if (!rendezvous.seesDeaths()) {
      failover.watchNext();
    }
  }

  /** Has the transports take nothing more from the PEs that have failed so far. */
  public synchronized void shutOutFailed() {
    started.stream().filter(running -> !running.transport().shutOutRefused()).forEach(exposed::add);
  }

  /** Returns whether a transport runs that could not do that. */
  public boolean areExposed() {
    return !exposed.isEmpty();
  }

  /** Returns this PE's card. */
  public Map<String, String> card() {
    return lineup.cards().get(pe.job().pe());
  }

  /** Takes the card of a PE that is about to return, and returns a leg to it. */
  public Leg welcome(int other, Map<String, String> card) {
    lineup = lineup.withCard(other, card);
    return lineup
        .choose(other, Leg.none(), _ -> true, new ArrayList<>())
        .orElseThrow(
            () ->
                new ShmemException(
                    "no transport reaches PE "
                        + other
                        + ": PE "
                        + pe.job().pe()
                        + " has "
                        + Running.namesOn(card())
                        + " and that one "
                        + Running.namesOn(card)));
  }

  /** Returns the PEs that not even the runtime's own words can reach. */
  public List<Integer> cutOff() {
    return pe.routes()
        .all()
        .filter(peer -> peer.junction().leg().isNone() && !peer.junction().isLost())
        .map(Peer::pe)
        .filter(other -> regions.mapping(other).isEmpty())
        .toList();
  }

  /**
   * Starts what can be started, and takes it to the PEs that are {@link #cutOff}, at their last
   * known addresses. Returns the card that they need for the way back.
   */
  public Map<String, String> reachOut(Job job, List<SpmlComponent> components) {
    Plan plan = new Plan(this, job, components, false);
    Map<String, String> card = plan.startAll();
    List<Running> all =
        Stream.concat(plan.transports().stream(), lineup.transports().stream()).distinct().toList();
    adopt(lineup.with(all));
    cutOff().forEach(other -> learn(other, lineup.cards().get(other)));
    return card;
  }

  /** Takes a PE's new card, and a route to it if there is none. */
  public void learn(int other, Map<String, String> card) {
    lineup = lineup.withCard(other, card);
    Leg present = pe.window(other).junction().leg();
    if (present.isNone()) {
      lineup
          .choose(other, present, _ -> true, new ArrayList<>())
          .ifPresent(leg -> pe.routes().swap(Map.of(other, leg)));
    }
  }

  /** Stops using a component without the other PEs' consent, because its bundle cannot wait. */
  public void evict(SpmlComponent component) {
    Lineup before = lineup;
    adopt(
        before.with(
            before.transports().stream()
                .filter(running -> !running.component().equals(component))
                .toList()));
    for (Running evicted : before.transports()) {
      if (!lineup.transports().contains(evicted)) {
        pe.routes()
            .all()
            .filter(peer -> peer.junction().leg().origin().start() == evicted.start())
            .forEach(
                peer -> {
                  Leg next =
                      lineup
                          .choose(peer.pe(), peer.junction().leg(), _ -> true, new ArrayList<>())
                          .orElseGet(Leg::none);
                  pe.routes().swap(Map.of(peer.pe(), next));
                  peer.junction().retire();
                });
        stop(evicted);
      }
    }
  }

  /** Makes every call that is on a transport throw, so that no thread stays in one. */
  public void abandonRoutes() {
    pe.routes()
        .all()
        .forEach(
            peer ->
                peer.junction()
                    .abandon(
                        () -> new ShmemException("PE " + pe.job().pe() + " has left the job")));
  }

  @Override
  public void close() {
    abandonRoutes();
    List<Running> last = lineup.transports();
    adopt(lineup.with(List.of()));
    last.forEach(this::stop);
  }

  Lineup lineup() {
    return lineup;
  }

  void adopt(Lineup next) {
    lineup = next;
    failover.dismissSentry();
    pe.waits()
        .poll(
            next.transports().stream()
                .filter(running -> !running.component().givesMappings())
                .map(Running::transport)
                .toList());
  }

  Running start(SpmlComponent component, Job job) {
    Running running =
        Running.start(
            component,
            new ServedRegion(
                job, regions, pinnable, pe, rendezvous.networkAddress(), failover::report));
    started.add(running);
    return running;
  }

  boolean isExposed(Running running) {
    return exposed.contains(running);
  }

  void stop(Running running) {
    try {
      running.transport().close();
    } catch (RuntimeException | LinkageError e) {
      pe.job()
          .log(System.Logger.Level.WARNING, "trouble while stopping " + running.name() + ": " + e);
    }
    synchronized (this) {
      started.remove(running);
      exposed.remove(running);
    }
  }
}
