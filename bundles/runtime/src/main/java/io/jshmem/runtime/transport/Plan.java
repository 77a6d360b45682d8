package io.jshmem.runtime.transport;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.control.Round;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.route.Leg;
import io.jshmem.spi.Job;
import io.jshmem.spi.SpmlComponent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One change of this PE's transports and routes, in steps between which the PEs confer. Until
 * {@link #commit} the program notices nothing. For one thread.
 */
public final class Plan {
  private final Transports owner;
  private final Job job;
  private final List<SpmlComponent> components;
  private final NetworkPolicy policy;
  private final Map<String, String> withheld;
  private final boolean strict;
  private final Lineup before;
  private final List<Running> transports = new ArrayList<>();
  private final List<String> refusals = new ArrayList<>();
  private final Map<Integer, Leg> legs = new HashMap<>();
  private Lineup after = Lineup.EMPTY;
  private int tried;
  private boolean committed;

  /**
   * Takes the components that may run, the best first.
   *
   * @param strict whether a peer that is left with no route, or with a worse one than was chosen,
   *     is an error
   */
  public Plan(Transports owner, Job job, List<SpmlComponent> components, boolean strict) {
    this.owner = owner;
    this.job = job;
    this.policy =
        new NetworkPolicy(job, owner.rendezvous.networkAddress().isPresent() || !areAllMapped());
    this.components = components.stream().filter(policy::allows).toList();
    this.withheld = policy.card(components);
    withheld.values().forEach(name -> refusals.add(NetworkPolicy.refusal(name)));
    this.strict = strict;
    this.before = owner.lineup();
  }

  /**
   * Starts what this PE is likely to need, and returns its card. Where mappings reach everybody, no
   * network is started.
   */
  public Map<String, String> start() {
    if (!components.isEmpty()
        && components.getFirst().givesMappings()
        && owner.rendezvous.seesDeaths()
        && areAllMapped()) {
      startNext();
      if (!transports.isEmpty()) {
        Map<String, String> card = card();
        card.put(Round.LEAN, transports.getFirst().name());
        return card;
      }
    }
    return startAll();
  }

  /** Starts every transport that will, and returns the card. */
  public Map<String, String> startAll() {
    while (tried < components.size()) {
      startNext();
    }
    if (strict && transports.isEmpty()) {
      throw new ShmemException("no spml component is left: " + String.join("; ", refusals));
    }
    return card();
  }

  /** Chooses a route to each PE that has a card, and does not try any. */
  public void connect(List<Map<String, String>> cards, boolean needsAtomics) {
    after =
        new Lineup(List.copyOf(transports), cards, needsAtomics, job.get(Parameters.COUNT_MAPPED));
    for (int pe = 0; pe < cards.size(); pe++) {
      if (pe != job.pe() && !cards.get(pe).isEmpty() && !owner.pe.members().hasFailed(pe)) {
        choose(pe, _ -> true);
      }
    }
    if (before.equals(Lineup.EMPTY) && owner.pe.incarnation() == 0) {
      policy
          .notice(cards, pe -> owner.regions.mapping(pe).isPresent())
          .ifPresent(notice -> job.log(System.Logger.Level.WARNING, notice));
    }
  }

  /** Waits until every new route has been answered. */
  public void probe(Duration deadline) {
    Map<Integer, Set<String>> failed = new HashMap<>();
    for (Map<Integer, Leg> bad = Probes.failing(legs, deadline, owner.pe.members()::hasFailed);
        !bad.isEmpty();
        bad = Probes.failing(legs, deadline, owner.pe.members()::hasFailed)) {
      bad.forEach(
          (pe, leg) -> {
            if (strict) {
              throw new ShmemException(leg.origin().transport() + " does not reach PE " + pe);
            }
            requireNonNull(legs.remove(pe)).discard();
            Set<String> names = failed.computeIfAbsent(pe, _ -> new HashSet<>());
            names.add(leg.origin().transport());
            choose(pe, running -> !names.contains(running.name()));
          });
    }
  }

  /** Moves the program to the new routes, and returns how many there are. */
  public int commit() {
    committed = true;
    LocalPe pe = owner.pe;
    // The old transports too, until they are retired: what they have outstanding needs driving.
    owner.adopt(
        after.with(
            Stream.concat(transports.stream(), before.transports().stream()).distinct().toList()));
    pe.routes().swap(legs);
    pe.routes()
        .all()
        .filter(
            peer -> after.cards().get(peer.pe()).isEmpty() && !peer.junction().leg().isMapping())
        .forEach(
            peer -> pe.policy().giveUp(peer.pe(), "was missing from a change of the transports"));
    owner.adopt(after);
    return legs.size();
  }

  /** Stops what is not in use: the old transports after a commit, and else the new. */
  public void finish() {
    if (committed) {
      legs.keySet().forEach(pe -> owner.pe.window(pe).junction().retire());
    } else {
      legs.values().forEach(Leg::discard);
    }
    Stream.concat(before.transports().stream(), transports.stream())
        .distinct()
        .filter(running -> !owner.lineup().transports().contains(running))
        .forEach(owner::stop);
  }

  List<Running> transports() {
    return transports;
  }

  private boolean areAllMapped() {
    return owner
        .pe
        .members()
        .pes()
        .allMatch(pe -> owner.regions.mapping(pe).isPresent() || owner.pe.members().hasFailed(pe));
  }

  private void startNext() {
    SpmlComponent component = components.get(tried++);
    try {
      transports.add(
          before.transports().stream()
              .filter(running -> running.isStartOf(component, job) && !owner.isExposed(running))
              .findFirst()
              .orElseGet(() -> owner.start(component, job)));
    } catch (RuntimeException | LinkageError e) {
      refusals.add(
          component.name()
              + " did not start: "
              + (e instanceof ShmemException ? e.getMessage() : e));
      // A job that is starting takes the next best. One that runs has been asked for this one.
      if (strict && tried == 1 && !before.equals(Lineup.EMPTY)) {
        throw new ShmemException(refusals.getLast(), e);
      }
      job.log(System.Logger.Level.DEBUG, refusals.getLast());
    }
  }

  private Map<String, String> card() {
    Map<String, String> card = new LinkedHashMap<>();
    card.put("pe", Integer.toString(job.pe()));
    card.putAll(withheld);
    transports.forEach(running -> card.put(running.key(), running.address()));
    return card;
  }

  private void choose(int pe, Predicate<Running> passes) {
    Leg present = owner.pe.window(pe).junction().leg();
    List<String> remarks = new ArrayList<>(refusals);
    Optional<Leg> leg = after.choose(pe, present, passes, remarks);
    if (leg.isEmpty() && strict) {
      if (owner.regions.mapping(pe).isEmpty()) {
        remarks.add("its heap's file cannot be opened here (see memheap.directory)");
      }
      remarks.addFirst(
          "this PE has "
              + Running.namesOn(card())
              + " and that one "
              + Running.namesOn(after.cards().get(pe)));
      throw new ShmemException("no transport reaches PE " + pe + ": " + String.join("; ", remarks));
    }
    if (leg.isPresent() ? !leg.get().equals(present) : !present.isNone()) {
      legs.put(pe, leg.orElseGet(Leg::none));
    }
  }
}
