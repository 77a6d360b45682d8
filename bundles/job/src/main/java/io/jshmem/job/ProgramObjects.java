package io.jshmem.job;

import io.jshmem.Heap;
import io.jshmem.Membership;
import io.jshmem.control.driver.LogAgreements;
import io.jshmem.names.local.Names;
import io.jshmem.runtime.DataPlane;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.heap.SymmetricHeap;
import io.jshmem.runtime.lock.Locks;
import io.jshmem.runtime.select.SelectedComponents;
import io.jshmem.runtime.team.TeamContext;
import io.jshmem.runtime.team.TeamMembers;
import io.jshmem.runtime.team.Teams;
import io.jshmem.runtime.team.TypedTeam;
import io.jshmem.runtime.team.UntypedTeam;
import io.jshmem.spi.DirectoryComponent;
import java.util.function.Supplier;

/** Puts together what a PE's program works with: its teams, its heap, its locks and the names. */
final class ProgramObjects {
  final Teams teams;
  final TypedTeam world;
  final TypedTeam sameHost;
  final TeamContext defaultContext;
  final Membership membership;
  final Names names;
  final Heap heap;

  private final SymmetricHeap symmetric;

  ProgramObjects(DataPlane data, PeResources resources, Supplier<DirectoryComponent> directory) {
    ConfiguredJob job = data.job();
    JobMode mode = JobMode.of(job);
    SelectedComponents components = resources.components();
    teams =
        new Teams(
            data.pe(),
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
            data.layout().worldTeam());
    sameHost =
        teams.predefined(
            new TeamMembers(data.regions().sameHostPes(), "the same-host team"),
            UntypedTeam.Kind.SAME_HOST,
            data.layout().sameHostTeam());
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
    names =
        new Names(
            data,
            resources.log(),
            resources.names(),
            locks.bytes(),
            resources.store(),
            () -> directory.get().open(job));
    heap = symmetric.typed(names);
    data.routes().unbindViewsBy(symmetric::unbindUnmapped);
  }

  /**
   * Makes every array throw. Returns false if I/O still uses one, so that nothing may be unmapped.
   */
  boolean closeArrays() {
    return symmetric.close();
  }

  private long reserveTokens() {
    return names.reserveTokens();
  }
}
