package io.jshmem.control.routing;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.control.Round;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.pe.FailurePolicy;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.RouteEpoch;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.route.TrafficCounters;
import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import io.jshmem.spi.SpmlComponent;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One change of this PE's transports and routes: start, connect, probe, commit and finish. The PEs
 * exchange their results between the steps. The program notices nothing before {@link #commit}. For
 * one thread.
 */
public final class RoutePlan {
  /** The parts of the PE, which are the same for every plan. */
  record Context(
      Routes routes,
      MembershipView membership,
      FailurePolicy policy,
      TransportRegistry registry,
      IntFunction<Optional<MemorySegment>> mappings,
      Rendezvous rendezvous) {}

  private final Context context;
  private final Job job;
  private final List<SpmlComponent> components;
  private final NetworkPolicy network;
  private final Map<String, String> excluded;
  private final boolean strict;
  private final TransportTable before;
  private final List<RunningTransport> transports = new ArrayList<>();
  private final List<String> refusals = new ArrayList<>();
  private final Map<Integer, RouteEpoch> epochs = new HashMap<>();
  private TransportTable after = TransportTable.EMPTY;
  private int tried;
  private boolean committed;

  /**
   * Takes the components that may run, the best first.
   *
   * @param strict whether a peer that is left with no route, or with a worse one than was chosen,
   *     is an error
   */
  RoutePlan(Context context, Job job, List<SpmlComponent> components, boolean strict) {
    this.context = context;
    this.job = job;
    this.network =
        new NetworkPolicy(job, context.rendezvous.networkAddress().isPresent() || !areAllMapped());
    this.components = components.stream().filter(network::allows).toList();
    this.excluded = network.info(components);
    excluded.values().forEach(name -> refusals.add(NetworkPolicy.refusal(name)));
    this.strict = strict;
    this.before = context.registry.table();
  }

  /**
   * Starts the transports that this PE is likely to need, and returns its peer info. If mappings
   * reach every PE, it starts mapped-only, with no network.
   */
  public Map<String, String> start() {
    if (!components.isEmpty()
        && components.getFirst().givesMappings()
        && context.rendezvous.seesDeaths()
        && areAllMapped()) {
      startNext();
      if (!transports.isEmpty()) {
        Map<String, String> info = info();
        info.put(Round.MAPPED_ONLY, transports.getFirst().name());
        return info;
      }
    }
    return startAll();
  }

  /** Starts every transport that can start, and returns the peer info. */
  public Map<String, String> startAll() {
    while (tried < components.size()) {
      startNext();
    }
    if (strict && transports.isEmpty()) {
      throw new ShmemException("no spml component is left: " + String.join("; ", refusals));
    }
    return info();
  }

  /** Chooses a route to each PE that has a peer info. It does not probe them. */
  public void connect(List<Map<String, String>> infos, boolean needsAtomics) {
    after =
        new TransportTable(
            List.copyOf(transports), infos, needsAtomics, job.get(Parameters.COUNT_MAPPED));
    for (int other = 0; other < infos.size(); other++) {
      if (other != job.pe()
          && !infos.get(other).isEmpty()
          && !context.membership.hasFailed(other)) {
        choose(other, _ -> true);
      }
    }
    if (before.equals(TransportTable.EMPTY) && context.membership.ownIncarnation() == 0) {
      network
          .notice(infos, other -> context.mappings.apply(other).isPresent())
          .ifPresent(notice -> job.log(System.Logger.Level.WARNING, notice));
    }
  }

  /**
   * Waits until the new routes work, or in a large job those in use and a sample. Unless the plan
   * is strict, a route that fails is replaced by the next best.
   */
  public void probe(Duration timeout) {
    Map<Integer, Set<String>> failed = new HashMap<>();
    for (Map<Integer, RouteEpoch> bad = failing(timeout); !bad.isEmpty(); bad = failing(timeout)) {
      bad.forEach(
          (other, epoch) -> {
            if (strict) {
              throw new ShmemException(epoch.origin().transport() + " does not reach PE " + other);
            }
            requireNonNull(epochs.remove(other)).discard();
            Set<String> names = failed.computeIfAbsent(other, _ -> new HashSet<>());
            names.add(epoch.origin().transport());
            choose(other, running -> !names.contains(running.name()));
          });
    }
  }

  /**
   * Gives up the peers that the commit would leave with no route, so that no call waits for one.
   */
  public void giveUpUnreachable() {
    epochs.forEach(
        (other, epoch) -> {
          if (epoch.isNone()) {
            context.policy.giveUp(other, "cannot be reached by any transport");
          }
        });
  }

  /** Switches the program to the new routes, and returns how many there are. */
  public int commit() {
    committed = true;

    // Keep polling the old transports during the switch, so that their outstanding operations
    // complete.
    context.registry.adopt(
        after.with(
            Stream.concat(transports.stream(), before.transports().stream()).distinct().toList()));
    context.routes.swap(epochs);
    context
        .routes
        .all()
        .filter(
            peer -> after.infos().get(peer.pe()).isEmpty() && !peer.switcher().epoch().isMapping())
        .forEach(
            peer ->
                context.policy.giveUp(peer.pe(), "was missing from a change of the transports"));
    context.registry.adopt(after);
    return epochs.size();
  }

  /** Stops what is not in use: the old transports after a commit, and else the new. */
  public void finish() {
    if (committed) {
      epochs.keySet().forEach(other -> context.routes.to(other).switcher().retire());
    } else {
      epochs.values().forEach(RouteEpoch::discard);
    }
    Stream.concat(before.transports().stream(), transports.stream())
        .distinct()
        .filter(running -> !context.registry.table().transports().contains(running))
        .forEach(context.registry::stop);
  }

  /** Returns whether every PE that has not failed is on this host. */
  public boolean areAllMapped() {
    return context
        .membership
        .pes()
        .allMatch(
            other ->
                context.mappings.apply(other).isPresent() || context.membership.hasFailed(other));
  }

  List<RunningTransport> transports() {
    return transports;
  }

  private Map<Integer, RouteEpoch> failing(Duration timeout) {
    Map<Integer, RouteEpoch> probed = new HashMap<>(epochs);
    probed
        .keySet()
        .removeIf(other -> !RouteProbes.isSampled(job.pe(), other, job.size()) && isUnused(other));
    return RouteProbes.failing(probed, timeout, context.membership::hasFailed);
  }

  private boolean isUnused(int other) {
    return !job.survivesFailures()
        && context.routes.to(other).switcher().traffic().equals(TrafficCounters.Counts.ZERO);
  }

  private void startNext() {
    SpmlComponent component = components.get(tried++);
    try {
      transports.add(
          before.transports().stream()
              .filter(
                  running ->
                      running.isStartOf(component, job) && !context.registry.isUnfenced(running))
              .findFirst()
              .orElseGet(() -> context.registry.start(component, job)));
    } catch (RuntimeException | LinkageError e) {
      refusals.add(
          component.name()
              + " did not start: "
              + (e instanceof ShmemException ? e.getMessage() : e));
      // A job that starts takes the next best. In a running job the user has asked for this one.
      if (strict && tried == 1 && !before.equals(TransportTable.EMPTY)) {
        throw new ShmemException(refusals.getLast(), e);
      }
      job.log(System.Logger.Level.DEBUG, refusals.getLast());
    }
  }

  private Map<String, String> info() {
    Map<String, String> info = new LinkedHashMap<>();
    info.put("pe", Integer.toString(job.pe()));
    info.putAll(excluded);
    transports.forEach(running -> info.put(running.key(), running.address()));
    return info;
  }

  private void choose(int other, Predicate<RunningTransport> filter) {
    RouteEpoch present = context.routes.to(other).switcher().epoch();
    List<String> remarks = new ArrayList<>(refusals);
    Optional<RouteEpoch> epoch = after.choose(other, present, filter, remarks);
    if (epoch.isEmpty() && strict) {
      if (context.mappings.apply(other).isEmpty()) {
        remarks.add("its heap's file cannot be opened here (see memheap.directory)");
      }
      remarks.addFirst(
          "this PE has "
              + RunningTransport.namesOn(info())
              + " and that one "
              + RunningTransport.namesOn(after.infos().get(other)));
      throw new ShmemException(
          "no transport reaches PE " + other + ": " + String.join("; ", remarks));
    }
    if (epoch.isPresent() ? !epoch.get().equals(present) : !present.isNone()) {
      epochs.put(other, epoch.orElseGet(RouteEpoch::none));
    }
  }
}
