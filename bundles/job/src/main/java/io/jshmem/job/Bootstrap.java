package io.jshmem.job;

import static java.util.Objects.requireNonNull;

import io.jshmem.PeerFailedException;
import io.jshmem.ShmemException;
import io.jshmem.StartupException;
import io.jshmem.control.JobState;
import io.jshmem.control.Member;
import io.jshmem.control.Round;
import io.jshmem.control.routing.RoutePlan;
import io.jshmem.control.swap.ComponentContainer;
import io.jshmem.names.RecoveredState;
import io.jshmem.names.store.StoreComparison;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.memory.SharedMemory;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.select.JobSetup;
import io.jshmem.runtime.select.SelectedComponents;
import io.jshmem.runtime.util.Sections;
import io.jshmem.spi.Rendezvous;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Forms a new job with the other PEs. After each step that can fail they exchange the outcome, so
 * that all fail with the same cause, and none waits for a PE that has given up.
 */
final class Bootstrap {
  private static final String ERROR = "error";
  private static final String HOST = "host";
  private static final String LOG = "log";
  private static final String RESTORES = "restores names";

  private final JobSetup setup;
  private final ConfiguredJob job;
  private final SelectedComponents components;
  private final Rendezvous rendezvous;
  private final Teardown teardown;
  private @Nullable PeResources resources;
  private @Nullable JoinedPe joined;
  private @Nullable RoutePlan plan;
  private @Nullable RecoveredState recovered;

  Bootstrap(
      JobSetup setup, SelectedComponents components, Rendezvous rendezvous, Teardown teardown) {
    this.setup = setup;
    this.job = setup.job();
    this.components = components;
    this.rendezvous = rendezvous;
    this.teardown = teardown;
  }

  JoinedPe run(ComponentContainer container) {
    int pesOnHost = SharedMemory.users(step(SharedMemory::info), job.pe());
    List<Map<String, String>> heaps = step(() -> createRegion(container, pesOnHost));
    PeResources resources = requireNonNull(this.resources);
    try {
      connect(resources, step(() -> build(resources, heaps)));
    } catch (RuntimeException | Error e) {
      Optional.ofNullable(plan).ifPresent(RoutePlan::finish);
      throw e;
    }
    JoinedPe pe = requireNonNull(joined);
    resources.log().start();
    pe.peers.start();
    if (resources.store() != null) {
      step(
          () -> {
            pe.objects.replicated.offerStore();
            pe.objects.replicated.start(() -> requireAll(pe.data.members()));
            pe.nameLifecycle.recover(
                requireNonNull(recovered), new StoreComparison(heaps, job.size()));
            pe.nameLifecycle.start();
            return Map.of();
          });
      pe.nameLifecycle.afterAllStarted();
      restoreNames(pe, heaps);
    } else {
      pe.objects.replicated.start(() -> {});
    }
    // Wait for the first lease. From then on, the others apply job.failure-timeout to this PE.
    resources.log().requireMajority();
    pe.mode.onJoined(job.host());
    try {
      // After this barrier, no PE needs the rendezvous for an exchange.
      pe.objects.world.barrier();
    } catch (PeerFailedException e) {
      pe.data.policy().tolerate(e);
    }
    return pe;
  }

  /** The store may be loaded from any PE's files. */
  private static void requireAll(MembershipView members) {
    members
        .pes()
        .filter(members::hasFailed)
        .findAny()
        .ifPresent(
            failed -> {
              throw members.failure(failed);
            });
  }

  /** Several PEs may see the file of a restore. The first reads it, and then each removes it. */
  private void restoreNames(JoinedPe pe, List<Map<String, String>> heaps) {
    OptionalInt reader =
        IntStream.range(0, job.size())
            .filter(any -> heaps.get(any).containsKey(RESTORES))
            .findFirst();
    if (reader.isPresent()) {
      step(
          () -> {
            if (reader.getAsInt() == job.pe()) {
              pe.backups.restoreNames();
            }
            return Map.of();
          });
      step(
          () -> {
            pe.backups.removeRestoredNames();
            return Map.of();
          });
    }
  }

  private Map<String, String> createRegion(ComponentContainer container, int pesOnHost) {
    SharedState state =
        SharedState.open(job, components.consensus(), container, rendezvous, List.of(), teardown);
    PeResources prepared =
        PeResources.prepare(setup, components, container, rendezvous, state, pesOnHost, teardown);
    resources = prepared;
    return Sections.join(
        prepared.regions().info(),
        prepared.store() == null ? Map.of() : prepared.store().peerInfo(),
        Map.of(HOST, PeResources.host(rendezvous), LOG, state.log().address()),
        Backups.restoredNames(job).isPresent() ? Map.of(RESTORES, "") : Map.of());
  }

  /**
   * Builds the PE, then starts the transports, and returns the peer info. The transports come last,
   * because they reserve private memory that may differ between PEs.
   */
  private Map<String, String> build(PeResources resources, List<Map<String, String>> heaps) {
    if (resources.store() != null) {
      recovered =
          resources
              .store()
              .admit(
                  new StoreComparison(heaps, job.size()),
                  Regions.token(heaps),
                  resources.regions().namedFileBytes());
    }
    resources.regions().mapPeers(heaps);
    List<Member> initialMembers =
        IntStream.range(0, job.size())
            .mapToObj(
                pe ->
                    Member.initial(
                        pe,
                        requireNonNull(heaps.get(pe).get(HOST)),
                        requireNonNull(heaps.get(pe).get(LOG))))
            .toList();
    resources
        .log()
        .load(new JobState(resources.state().names(), resources.state().objects(), initialMembers));
    int[] hosts = initialMembers.stream().mapToInt(member -> member.host().hashCode()).toArray();
    joined =
        new JoinedPe(resources, Regions.jobId(heaps), MembershipView.atStart(job, hosts), teardown);
    plan = joined.transports.plan(job, components.transports(), true);
    return plan.start();
  }

  private void connect(PeResources resources, List<Map<String, String>> firstInfos) {
    RoutePlan routes = requireNonNull(plan);
    List<Map<String, String>> addresses =
        Round.needAllTransports(firstInfos) ? step(routes::startAll) : firstInfos;
    step(
        () -> {
          resources.regions().unlink();
          routes.connect(addresses, requireNonNull(joined).needsTransportAtomics());
          routes.commit();
          return Map.of();
        });
  }

  /** Runs a step and all-gathers its result. Throws on every PE if the step failed on any. */
  private List<Map<String, String>> step(Supplier<Map<String, String>> step) {
    Map<String, String> info;
    try {
      info = step.get();
    } catch (RuntimeException e) {
      String cause =
          "PE "
              + job.pe()
              + " cannot start: "
              + (e instanceof ShmemException ? e.getMessage() : e.toString());
      rendezvous.exchange(Map.of(ERROR, cause));
      throw new StartupException(cause, e);
    }
    List<Map<String, String>> infos = rendezvous.exchange(info);
    for (Map<String, String> other : infos) {
      String cause = other.get(ERROR);
      if (cause != null) {
        throw new StartupException(cause);
      }
    }
    return infos;
  }
}
