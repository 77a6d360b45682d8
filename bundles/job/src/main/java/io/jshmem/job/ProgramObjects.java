package io.jshmem.job;

import io.jshmem.Heap;
import io.jshmem.Membership;
import io.jshmem.control.driver.LogAgreements;
import io.jshmem.names.local.Names;
import io.jshmem.replicated.local.ReplicatedObjects;
import io.jshmem.runtime.DataPlane;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.heap.SymmetricHeap;
import io.jshmem.runtime.lock.Locks;
import io.jshmem.runtime.select.SelectedComponents;
import io.jshmem.runtime.team.TeamContext;
import io.jshmem.runtime.team.TeamMembers;
import io.jshmem.runtime.team.Teams;
import io.jshmem.runtime.team.TypedTeam;
import io.jshmem.runtime.team.UntypedTeam;
import io.jshmem.spi.ConsensusComponent;
import io.jshmem.spi.DirectoryComponent;
import io.jshmem.spi.Table;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Puts together what a PE's program works with: its teams, its heap, its locks, and the named and
 * replicated objects.
 */
final class ProgramObjects {
  final Teams teams;
  final TypedTeam world;
  final TypedTeam sameHost;
  final TeamContext defaultContext;
  final Membership membership;
  final Names names;
  final Heap heap;
  final ReplicatedObjects replicated;

  private final SymmetricHeap symmetric;
  private final SharedState state;
  private final long replicatedSize;

  /** An open job has no store of names, which would keep the tokens. */
  private final boolean notesTokens;

  ProgramObjects(DataPlane data, PeResources resources) {
    ConfiguredJob job = data.job();
    JobMode mode = JobMode.of(job);
    SelectedComponents components = resources.components();
    teams =
        new Teams(
            data.pe(),
            PeResources.host(resources.rendezvous()).hashCode(),
            data.routes(),
            data.members(),
            data.policy(),
            components.scoll(),
            data.messageEngine(),
            mode.agreements(new LogAgreements(data.pe(), data.members(), resources.log())));
    world =
        teams.predefined(
            new TeamMembers(data.members().pes(), "the world team"),
            UntypedTeam.Kind.WORLD,
            data.layout().worldTeam(),
            data.layout().spareBytes());
    sameHost =
        teams.predefined(
            new TeamMembers(data.regions().sameHostPes(), "the same-host team"),
            UntypedTeam.Kind.SAME_HOST,
            data.layout().sameHostTeam(),
            0);
    defaultContext = world.newContext();
    membership =
        new JobMembership(
            data.pe(), data.members(), data.updater(), world.state().members(), teams);
    Locks locks = mode.locks(data, resources, this::reserveTokens);
    symmetric =
        new SymmetricHeap(
            defaultContext,
            data.routes(),
            data.members(),
            data.presence(),
            data.regions().collectiveSpace(components.memheap()),
            locks,
            data.messageEngine());
    state = resources.state();
    Supplier<DirectoryComponent> directory = state.directory();
    Supplier<Table> tables = () -> directory.get().open(job);
    replicated =
        new ReplicatedObjects(
            new ReplicatedObjects.PeParts(data.pe(), data.members(), data.regions()),
            state.log(),
            state.objects(),
            tables,
            resources.objectFolder(),
            components.consensus().faultModel() == ConsensusComponent.FaultModel.PARTITION);
    replicatedSize = job.get(Parameters.REPLICATED_SIZE);
    notesTokens = job.isOpen() && resources.objectFolder() != null;
    names =
        new Names(
            data,
            state.log(),
            state.names(),
            locks.bytes(),
            resources.store(),
            tables,
            replicated::lastToken);
    heap = symmetric.typed(names);
    data.routes().unbindViewsBy(symmetric::unbindUnmapped);
  }

  /**
   * Makes every array throw. Returns false if I/O still uses one, so that nothing may be unmapped.
   */
  boolean closeArrays() {
    return symmetric.close();
  }

  /** Returns how much of each size is in use. */
  Map<String, Long> metrics() {
    return Map.of(
        "heap-used",
        heap.size() - heap.available(),
        "heap-size",
        heap.size(),
        "named-used",
        state.log().exclusively(state.names()::used),
        "named-size",
        state.log().exclusively(state.names()::size),
        "replicated-used",
        replicated.bytes(),
        "replicated-size",
        replicatedSize);
  }

  private long reserveTokens() {
    long first = names.reserveTokens();
    if (notesTokens) {
      replicated.noteToken(first + Locks.TOKEN_RANGE);
    }
    return first;
  }
}
