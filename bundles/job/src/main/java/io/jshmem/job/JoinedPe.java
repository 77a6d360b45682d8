package io.jshmem.job;

import io.jshmem.Components;
import io.jshmem.Membership;
import io.jshmem.ShmemException;
import io.jshmem.control.driver.ControlThread;
import io.jshmem.control.failure.PeerWatch;
import io.jshmem.control.plane.ControlParts;
import io.jshmem.control.plane.ControlPlane;
import io.jshmem.control.rejoin.AdmissionSteps;
import io.jshmem.control.rejoin.RejoinInfo;
import io.jshmem.control.routing.Transports;
import io.jshmem.control.swap.ComponentContainer;
import io.jshmem.control.swap.Reconfigurations;
import io.jshmem.management.FlightRecorderEvents;
import io.jshmem.management.Management;
import io.jshmem.names.local.NameLifecycle;
import io.jshmem.runtime.DataPlane;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.util.Sections;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A PE in a job. It puts together the data plane, the control plane, the names and the management.
 */
final class JoinedPe {
  final DataPlane data;
  final ProgramObjects objects;
  final NameLifecycle nameLifecycle;
  final Components components;
  final Transports transports;
  final PeerWatch peers;
  final Management management;
  final JobMode mode;
  final ControlThread log;
  final Backups backups;

  private final ControlPlane control;
  private final Departure departure;

  /**
   * Adds the parts to the teardown, which closes them in reverse. What the program uses closes
   * first, and what the other PEs use may go on serving them for a while.
   */
  JoinedPe(PeResources resources, String jobId, MembershipView members, Teardown teardown) {
    ConfiguredJob job = resources.job();
    ComponentContainer container = resources.container();
    Map<String, String> selected = resources.components().names();
    mode = JobMode.of(job);
    data =
        container
            .dataPlanes()
            .create(
                job,
                resources.components(),
                resources.regions(),
                members,
                resources.rendezvous(),
                new FlightRecorderEvents());
    objects = new ProgramObjects(data, resources);
    log = resources.log();
    backups = new Backups(job, objects);
    teardown.add(objects.names);

    ControlParts parts = new ControlParts(data, resources.log(), resources.rendezvous());
    transports = teardown.add(parts.links().transports());
    nameLifecycle = teardown.add(objects.names.lifecycle());
    peers = mode.peerWatch(parts, resources.rendezvous(), jobId);
    Map<String, String> shared = SharedSettings.info(job, resources.components());
    AdmissionSteps admissions =
        teardown.add(parts.admissions(objects.teams, () -> rejoinInfo(jobId, shared)));
    Reconfigurations reconfigurations =
        parts.reconfigurations(container, resources.catalog(), selected, admissions);
    control = teardown.add(parts.connect(peers, reconfigurations));
    // The names must stop before the log is told that this PE will do nothing more.
    teardown.add(objects.names::stop);
    teardown.add(objects.replicated);
    teardown.add(peers);
    teardown.add(container.register(reconfigurations));
    management =
        teardown.add(
            new Management(
                data, parts.links(), control, reconfigurations, jobId, new ManagedParts()));
    components =
        new RunningComponents(
            data.pe(),
            objects.world.state().members(),
            selected,
            transports,
            data.atomics(),
            resources.state().directory(),
            reconfigurations);

    Teardown program = new Teardown(job);
    teardown.add(program::run);
    program.add(this::closeArrays);
    program.add(data.startProgressThread(control::wakeForMessages));
    program.add(data::closeForProgram);
    departure = new Departure(job, data.presence(), data.policy(), program, teardown);
  }

  boolean needsTransportAtomics() {
    return data.atomics().needsTransports(data.atomics().name());
  }

  /** Starts to accept reconfigurations and an operator's commands. */
  void open() {
    control.open(management);
  }

  /** Returns the addresses by which this PE could rejoin. */
  List<String> contacts() {
    return control.contacts();
  }

  /**
   * Completes this PE's operations and announces that it has left. It may go on serving its memory
   * until the departure is over.
   */
  Departure leave() {
    if (data.job().isOpen()) {
      return resign();
    }
    boolean serving = false;
    try {
      serving = finish();
      objects.names.leave(serving);
      data.updater().stopReporting();
      data.departures().announce(serving);
    } finally {
      departure.begin(serving);
    }
    return departure;
  }

  /**
   * Completes this PE's operations and stops serving its memory at once. The others go on as after
   * a failure.
   */
  Departure resign() {
    try {
      data.updater().stopReporting();
      var _ = finish();
    } finally {
      departure.begin(false);
    }
    return departure;
  }

  /** Completes this PE's operations, and returns whether it must go on serving the others. */
  private boolean finish() {
    if (!data.members().isExpelled()) {
      attempt("some messages were not delivered", data.messageEngine()::close);
      attempt("some operations were not completed", data.routes()::quiet);
    }
    // In a job that survives failures, a PE that has closed stays a member until all have.
    return control.leave(
        data.job().survivesFailures()
            || data.departures().isRelayed()
            || objects.names.outlastsProgram());
  }

  private RejoinInfo rejoinInfo(String jobId, Map<String, String> shared) {
    return new RejoinInfo(
        Sections.join(
            SharedSettings.withAtomic(shared, data.atomics().name()),
            Map.of(RejoinInfo.JOB_ID, jobId)),
        data.regions().info(),
        nameLifecycle.info(),
        transports.info());
  }

  private void closeArrays() {
    if (!objects.closeArrays()) {
      data.regions().pin();
    }
  }

  /** The job may have failed already, and this PE should still leave in good order. */
  private void attempt(String loss, Runnable step) {
    try {
      step.run();
    } catch (ShmemException e) {
      data.job().log(System.Logger.Level.WARNING, loss + ": " + e.getMessage());
    }
  }

  private final class ManagedParts implements Management.JobParts {
    @Override
    public Membership membership() {
      return objects.membership;
    }

    @Override
    public Map<String, Long> metrics() {
      return objects.metrics();
    }

    @Override
    public void backup(Path file) {
      backups.write(file);
    }
  }
}
