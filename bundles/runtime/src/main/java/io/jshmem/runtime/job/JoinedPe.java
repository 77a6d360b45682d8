package io.jshmem.runtime.job;

import io.jshmem.Components;
import io.jshmem.Heap;
import io.jshmem.Membership;
import io.jshmem.ShmemException;
import io.jshmem.internal.AdminMailbox;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.config.Spelling;
import io.jshmem.runtime.control.AtomicChoice;
import io.jshmem.runtime.control.ControlPlane;
import io.jshmem.runtime.control.Installation;
import io.jshmem.runtime.control.PeerWatch;
import io.jshmem.runtime.control.RegionChannel;
import io.jshmem.runtime.failure.FencingTable;
import io.jshmem.runtime.heap.SymmetricHeap;
import io.jshmem.runtime.lock.Locks;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.monitor.Clerk;
import io.jshmem.runtime.monitor.Console;
import io.jshmem.runtime.monitor.Counters;
import io.jshmem.runtime.named.Names;
import io.jshmem.runtime.named.Persistence;
import io.jshmem.runtime.pe.Cards;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.Members;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.rejoin.AdmissionSteps;
import io.jshmem.runtime.rejoin.PeerInfo;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.select.Framework;
import io.jshmem.runtime.select.Selection;
import io.jshmem.runtime.team.TeamContext;
import io.jshmem.runtime.team.Teams;
import io.jshmem.runtime.team.TypedTeam;
import io.jshmem.runtime.team.UntypedTeam;
import io.jshmem.runtime.transport.Transports;
import io.jshmem.runtime.wait.Attendant;
import io.jshmem.runtime.wait.Doorbell;
import io.jshmem.runtime.wait.Waiting;
import io.jshmem.spi.DirectoryComponent;
import io.jshmem.spi.MessageEngine;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * A PE in a job: its parts, put together in the order that gives every PE the same private offsets.
 */
final class JoinedPe implements Components {
  final LocalPe pe;
  final TypedTeam world;
  final TypedTeam sameHost;
  final TeamContext defaultContext;
  final Heap heap;
  final Transports transports;
  final Console console;
  final Persistence persistence;
  final Membership membership;
  final JobMode mode;
  final PeerWatch peers;

  private final SortedMap<String, String> selected;
  private final AtomicChoice atomics;
  private final MessageEngine messageEngine;
  private final ControlPlane control;
  private final Names names;
  private final Runnable chores;
  private final Departure departure;
  private final Supplier<DirectoryComponent> directory;

  /** What the program uses goes into one teardown, and what the other PEs use into the other. */
  JoinedPe(Ground ground, String jobId, MembershipView members, Teardown service) {
    Choices choices = ground.choices();
    ConfiguredJob job = ground.job();
    Regions regions = ground.regions();
    selected = choices.names();
    mode = JobMode.of(job);
    Doorbell doorbell = new Doorbell(regions.memory());
    Waiting waiting =
        new Waiting(
            doorbell,
            regions.isOversubscribed(),
            job.get(Parameters.WARN_AFTER),
            text -> job.log(System.Logger.Level.WARNING, text));
    pe =
        new LocalPe(
            job,
            new Routes(job, regions::mapping, mode.debts()),
            waiting,
            regions.privateSpace(choices.memheap()),
            members,
            local -> mode.policy(local, ground.rendezvous()));
    atomics = new AtomicChoice(pe, choices.atomics(), choices.atomic().name());
    RegionChannel channel = new RegionChannel(pe);
    messageEngine = choices.p2p().open(pe);
    waiting.drive(messageEngine);
    Teams teams = new Teams(pe, choices.scoll(), messageEngine, mode.agreements(pe, ground.log()));
    world = teams.predefined(new Members(members.pes(), "the world team"), UntypedTeam.Kind.WORLD);
    sameHost =
        teams.predefined(
            new Members(regions.neighbours(), "the same-host team"), UntypedTeam.Kind.SAME_HOST);
    membership = new JobMembership(pe, world.crew().members(), teams);
    FencingTable fencing = new FencingTable(pe);
    Locks locks = mode.locks(pe, ground, this::reserveTokens, fencing);
    defaultContext = world.newContext();
    SymmetricHeap symmetric =
        new SymmetricHeap(
            world.crew(),
            defaultContext,
            regions.collectiveSpace(choices.memheap()),
            locks,
            messageEngine);
    // Chosen at its first use, so that a container can do without one, or get it later. It must
    // not hold on to the ground, whose catalog would keep replaced bundles loaded.
    Installation installation = ground.installation();
    directory =
        () ->
            new Selection<>(Framework.DIRECTORY, new Catalog(installation.candidates()), job)
                .best();
    names =
        service.add(
            new Names(
                pe,
                ground.log(),
                ground.names(),
                regions,
                locks.bytes(),
                ground.store(),
                () -> directory.get().open(job)));
    heap = symmetric.typed(names);
    pe.routes().unbindViewsBy(symmetric::unbindUnmapped);

    transports = service.add(new Transports(pe, regions, ground.rendezvous()));
    persistence = service.add(names.persistence());
    peers = mode.peerWatch(pe, ground, transports, fencing);
    Map<String, String> agreement = Agreement.card(job, choices);
    AdmissionSteps admissions =
        new AdmissionSteps(
            pe,
            channel,
            regions,
            persistence,
            transports,
            teams,
            fencing,
            () -> terms(jobId, agreement));
    ControlPlane.Parts parts =
        new ControlPlane.Parts(transports, atomics, installation, ground.catalog(), selected);
    control =
        service.add(new ControlPlane(pe, ground.log(), channel, parts, peers, admissions::perform));
    // Before the log is told that this PE will do nothing more.
    service.add(names::stop);
    service.add(peers);
    service.add(installation.admit(control.reconfigurations()));
    AdminMailbox.JobIdentity identity =
        new AdminMailbox.JobIdentity(jobId, job.name(), job.pe(), job.size());
    console = new Console(pe, control, identity);
    Clerk clerk = service.add(new Clerk(regions.memory(), console));
    Counters counters =
        service.add(new Counters(pe, transports, control.reconfigurations(), identity));
    Runnable watch = mode.chores(transports);
    chores =
        () -> {
          watch.run();
          clerk.look();
          counters.look();
        };

    Teardown program = new Teardown(job);
    service.add(program::run);
    program.add(
        () -> {
          if (!symmetric.close()) {
            regions.pin();
          }
        });
    program.add(
        new Attendant(
            "jshmem-pe" + job.pe(), doorbell, waiting, pe.presence()::watch, pe::loseThread));
    program.add(pe::close);
    departure = new Departure(pe, program, service);
  }

  boolean needsTransportsAtomics() {
    return atomics.needsTransports(atomics.name());
  }

  /** Lets the job be changed and looked into. */
  void open() {
    control.open(chores);
  }

  /** Returns the addresses by which this PE could rejoin. */
  List<String> contacts() {
    return control.contacts();
  }

  /** Completes this PE's operations and says that it has left. The result may still be serving. */
  Departure leave() {
    boolean serving = false;
    try {
      serving = finish();
      names.leave(serving);
      pe.presence().announceDeparture(serving);
    } finally {
      departure.begin(serving);
    }
    return departure;
  }

  /**
   * Completes this PE's operations and takes its memory away, so that the others go on as after a
   * failure.
   */
  Departure resign() {
    try {
      pe.updater().mute();
      var _ = finish();
    } finally {
      departure.begin(false);
    }
    return departure;
  }

  /** Returns whether others may need this PE's threads to reach its memory. */
  private boolean finish() {
    if (!pe.updater().isExpelled()) {
      attempt("some messages were not delivered", messageEngine::close);
      attempt("some operations were not completed", pe.routes()::quiet);
    }
    return control.leave(mode.keepsItsPlace() || names.outlastsProgram());
  }

  private Map<String, String> terms(String jobId, Map<String, String> agreement) {
    return Cards.join(
        Agreement.withAtomic(agreement, atomics.name()), Map.of(PeerInfo.JOB_ID, jobId));
  }

  private long reserveTokens() {
    return names.reserveTokens();
  }

  /** The job may have failed already, and this PE should still leave in good order. */
  private void attempt(String loss, Runnable step) {
    try {
      step.run();
    } catch (ShmemException e) {
      pe.job().log(System.Logger.Level.WARNING, loss + ": " + e.getMessage());
    }
  }

  @Override
  public String selected(String framework) {
    pe.requireOpen();
    SortedMap<String, String> present = new TreeMap<>(selected);
    present.put(Framework.SPML.name(), transports.best());
    present.put(Framework.ATOMIC.name(), atomics.name());
    String wanted = framework.strip().toLowerCase(Locale.ROOT);
    present.put(
        Framework.DIRECTORY.name(),
        wanted.equals(Framework.DIRECTORY.name()) ? directory.get().name() : "");
    String component = present.get(wanted);
    if (component == null) {
      throw new IllegalArgumentException(
          "there is no framework "
              + Spelling.quote(framework)
              + "; the frameworks are "
              + String.join(", ", present.keySet()));
    }
    return component;
  }

  @Override
  public String transportTo(int other) {
    pe.requireOpen();
    return world.crew().worldPe(other) == pe.job().pe()
        ? transports.best()
        : pe.window(other).transport();
  }

  @Override
  public void set(String parameter, String value) {
    pe.requireOpen();
    control.reconfigurations().set(Map.of(parameter, value));
  }
}
