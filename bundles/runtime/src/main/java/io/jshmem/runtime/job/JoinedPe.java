package io.jshmem.runtime.job;

import io.jshmem.Components;
import io.jshmem.Heap;
import io.jshmem.ShmemException;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.config.Spelling;
import io.jshmem.runtime.heap.SymmetricHeap;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.Members;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.select.Framework;
import io.jshmem.runtime.team.TeamContext;
import io.jshmem.runtime.team.Teams;
import io.jshmem.runtime.team.TypedTeam;
import io.jshmem.runtime.wait.Attendant;
import io.jshmem.runtime.wait.Doorbell;
import io.jshmem.runtime.wait.Waiting;
import io.jshmem.spi.Postbox;
import io.jshmem.spi.Rendezvous;
import java.util.Locale;
import java.util.SortedMap;
import java.util.stream.IntStream;

/**
 * A PE in a job: its parts, put together in the order that gives every PE the same private offsets.
 */
final class JoinedPe implements Components {
  final LocalPe pe;
  final TypedTeam world;
  final TypedTeam sameHost;
  final TeamContext defaultContext;
  final Heap heap;
  private final SortedMap<String, String> selected;
  private final Postbox postbox;
  private final Teardown teardown;

  JoinedPe(
      ConfiguredJob job,
      Choices choices,
      Regions regions,
      Routes routes,
      String transport,
      Rendezvous rendezvous,
      Teardown teardown) {
    this.teardown = teardown;
    selected = choices.names();
    selected.put(Framework.SPML.name(), transport);

    Doorbell doorbell = new Doorbell(regions.memory());
    boolean oversubscribed =
        regions.neighbours().count() > Runtime.getRuntime().availableProcessors();
    Waiting waiting =
        new Waiting(
            doorbell,
            oversubscribed,
            job.get(Parameters.WARN_AFTER),
            text -> job.log(System.Logger.Level.WARNING, text));
    pe = new LocalPe(job, routes, waiting, regions.privateSpace(choices.memheap()), rendezvous);
    routes.use(choices.atomic().open(pe));

    postbox = choices.p2p().open(pe);
    waiting.drive(postbox);

    Teams teams = new Teams(pe, choices.scoll(), postbox);
    world = teams.predefined(new Members(IntStream.range(0, job.size()), "the world team"));
    sameHost = teams.predefined(new Members(regions.neighbours(), "the same-host team"));
    defaultContext = world.newContext();

    SymmetricHeap symmetric =
        new SymmetricHeap(
            world.crew(),
            defaultContext,
            regions.collectiveSpace(choices.memheap()),
            choices.lock());
    heap = symmetric.typed();
    teardown.add(
        () -> {
          if (!symmetric.close()) {
            regions.pin();
          }
        });
    teardown.add(new Attendant("jshmem-pe" + job.pe(), doorbell, waiting, pe.presence()::watch));
    teardown.add(pe::close);
  }

  void leave() {
    try {
      closePostbox();
      pe.routes().quiet();
      pe.presence().announceDeparture();
    } finally {
      teardown.run();
    }
  }

  private void closePostbox() {
    try {
      postbox.close();
    } catch (ShmemException e) {
      // The job has failed already, and this PE should still leave in good order.
      pe.job()
          .log(System.Logger.Level.WARNING, "some messages were not delivered: " + e.getMessage());
    }
  }

  @Override
  public String selected(String framework) {
    pe.requireOpen();
    String component = selected.get(framework.strip().toLowerCase(Locale.ROOT));
    if (component == null) {
      throw new IllegalArgumentException(
          "there is no framework "
              + Spelling.quote(framework)
              + "; the frameworks are "
              + String.join(", ", selected.keySet()));
    }
    return component;
  }

  @Override
  public String transportTo(int other) {
    pe.requireOpen();
    return pe.window(world.crew().worldPe(other)).transport();
  }
}
