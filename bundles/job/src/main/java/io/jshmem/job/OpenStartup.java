package io.jshmem.job;

import io.jshmem.PeerFailedException;
import io.jshmem.StartupException;
import io.jshmem.control.JobState;
import io.jshmem.control.Member;
import io.jshmem.control.failure.MemberNotice;
import io.jshmem.control.failure.OpenJobNotice;
import io.jshmem.control.routing.RoutePlan;
import io.jshmem.control.swap.ComponentContainer;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.Incarnation;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.select.JobSetup;
import io.jshmem.runtime.select.SelectedComponents;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Rendezvous;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Takes a PE into an open job, which it founds if there is none. */
final class OpenStartup {
  private static final long POLL_NANOS = 10_000_000;

  private final ComponentContainer container;
  private final JobSetup setup;
  private final ConfiguredJob job;
  private final SelectedComponents components;
  private final Deadline deadline;
  private final JoinThread<JoinedPe> thread;

  OpenStartup(
      ComponentContainer container,
      JobSetup setup,
      SelectedComponents components,
      Deadline deadline,
      JoinThread<JoinedPe> thread) {
    this.container = container;
    this.setup = setup;
    this.job = setup.job();
    this.components = components;
    this.deadline = deadline;
    this.thread = thread;
  }

  JoinedPe run(Teardown teardown) {
    while (true) {
      thread.waitsFor(
          job,
          () ->
              Optional.of(
                  components.bootstrap().isConfinedToOneHost()
                      ? "its turn to join the job '" + job.name() + "'"
                      : majority()));
      Rendezvous rendezvous =
          teardown.add(thread.interruptibly(() -> components.bootstrap().join(job)));
      Optional<JoinedPe> pe =
          rendezvous.placement().isFounder()
              ? found(rendezvous, teardown)
              : join(rendezvous, teardown);
      if (pe.isPresent() && serve(pe.get(), rendezvous)) {
        return pe.get();
      }
      teardown.run();
      thread.interruptibly(this::pause);
    }
  }

  private Optional<JoinedPe> found(Rendezvous rendezvous, Teardown teardown) {
    ConfiguredJob founder = job.asPe(0);
    SharedState state =
        SharedState.open(
            founder, components.consensus(), container, rendezvous, List.of(), teardown);
    PeResources resources =
        PeResources.prepare(
            new JobSetup(setup.catalog(), founder),
            components,
            container,
            rendezvous,
            state,
            1,
            teardown);
    resources.regions().unlink();
    state
        .log()
        .load(
            JobState.open(
                state.names(),
                state.objects(),
                Member.initial(0, PeResources.host(rendezvous), state.log().address()),
                job.size(),
                rendezvous.placement().listedHosts()));
    List<Incarnation> members =
        IntStream.range(0, job.size()).mapToObj(pe -> new Incarnation(0, pe != 0)).toList();
    JoinedPe pe =
        new JoinedPe(
            resources,
            Regions.jobId(List.of(resources.regions().info())),
            new MembershipView(0, members),
            teardown);
    RoutePlan plan = pe.transports.plan(founder, components.transports(), true);
    try {
      List<Map<String, String>> infos = new ArrayList<>(Collections.nCopies(job.size(), Map.of()));
      infos.set(0, plan.start());
      plan.connect(infos, pe.needsTransportAtomics());
      plan.commit();
    } catch (RuntimeException | Error e) {
      plan.finish();
      throw e;
    }
    state.log().start();
    pe.peers.start();
    pe.mode.onJoined(job.host());
    // Members may have shown up meanwhile, as after somebody has removed the rendezvous's file.
    return Optional.of(pe).filter(_ -> rendezvous.notices().isEmpty());
  }

  private Optional<JoinedPe> join(Rendezvous rendezvous, Teardown teardown) {
    thread.waitsFor(
        job, () -> Optional.of("the members to let it join the job '" + job.name() + "'"));
    Set<Integer> taken = new HashSet<>();
    for (var notices = rendezvous.notices(); !notices.isEmpty(); notices = rendezvous.notices()) {
      OptionalInt given = rendezvous.placement().pe();
      int number;
      if (given.isPresent()) {
        number = given.getAsInt();
      } else {
        OpenJobNotice best =
            notices.stream().map(OpenJobNotice::of).max(OpenJobNotice.BY_RANK).orElseThrow();
        notices =
            notices.stream()
                .filter(info -> OpenJobNotice.of(info).job().equals(best.job()))
                .toList();
        number =
            best.numberFor(
                    rendezvous.hostClaim().map(Rendezvous.HostClaim::host).orElse(-1),
                    job.size(),
                    taken)
                .orElseThrow(
                    () ->
                        new StartupException(
                            "the job '%s' has %s members, which is its job.max-size"
                                .formatted(job.name(), job.size())));
      }
      int opened = teardown.size();
      List<String> contacts =
          MemberNotice.among(notices).stream().map(MemberNotice::address).toList();
      Rejoin attempt =
          new Rejoin(
              new JobSetup(setup.catalog(), job.asPe(number)),
              components.consensus(),
              container,
              rendezvous,
              contacts,
              deadline,
              teardown);
      Optional<JoinedPe> pe = thread.interruptibly(attempt::run);
      if (pe.isPresent()) {
        return pe;
      } else if (attempt.isTaken()) {
        taken.add(number);
      }
      teardown.runDownTo(opened);
      thread.interruptibly(this::pause);
    }
    return Optional.empty();
  }

  /** Waits until the job serves. Returns false if it gives way to another of its name instead. */
  private boolean serve(JoinedPe pe, Rendezvous rendezvous) {
    pe.peers.open();
    rendezvous.joined();
    pe.open();
    pe.objects.replicated.offerStore();
    Runnable check =
        () -> {
          pe.data.members().requireMember();
          if (deadline.hasExpired()) {
            throw new StartupException(
                Thread.currentThread().isInterrupted()
                    ? "interrupted while waiting to join the job"
                    : "after %s ms this PE still waits for %s; start more, or raise job.join-timeout"
                        .formatted(job.joinTimeout().toMillis(), majority()));
          }
        };
    try {
      thread.waitsFor(job, () -> Optional.of(majority()));
      thread.interruptibly(
          () -> {
            while (!pe.log.hasLease()) {
              check.run();
              LockSupport.parkNanos(POLL_NANOS);
            }
            return true;
          });
      thread.waitsFor(job, () -> Optional.of("the store to be loaded"));
      pe.objects.replicated.start(pe.data.members()::requireMember);
      pe.backups.restoreNames();
      pe.backups.removeRestoredNames();
      return true;
    } catch (PeerFailedException expelled) {
      return false;
    }
  }

  private String majority() {
    return "members of the job '" + job.name() + "' on more than half of its listed hosts";
  }

  private boolean pause() {
    Rejoin.requireTime(job, deadline, false);
    LockSupport.parkNanos(POLL_NANOS);
    return true;
  }
}
