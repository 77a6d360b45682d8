package io.jshmem.runtime.job;

import static java.util.Objects.requireNonNull;

import io.jshmem.PeerFailedException;
import io.jshmem.ShmemException;
import io.jshmem.StartupException;
import io.jshmem.control.JobState;
import io.jshmem.control.Member;
import io.jshmem.control.Round;
import io.jshmem.names.Holdings;
import io.jshmem.names.store.StoreComparison;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.control.ControlThread;
import io.jshmem.runtime.control.Installation;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.memory.SharedMemory;
import io.jshmem.runtime.pe.Cards;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.select.Setup;
import io.jshmem.runtime.transport.Plan;
import io.jshmem.spi.Rendezvous;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Forms a new job with the other PEs. After each step that can fail they exchange the outcome, so
 * that all end with the cause and none waits for one that has given up.
 */
final class Bootstrap {
  private static final String ERROR = "error";
  private static final String HOST = "host";
  private static final String LOG = "log";

  private final Setup setup;
  private final ConfiguredJob job;
  private final Choices choices;
  private final Rendezvous rendezvous;
  private final Teardown teardown;
  private @Nullable Ground ground;
  private @Nullable JoinedPe joined;
  private @Nullable Plan plan;
  private @Nullable Holdings holdings;

  Bootstrap(Setup setup, Choices choices, Rendezvous rendezvous, Teardown teardown) {
    this.setup = setup;
    this.job = setup.job();
    this.choices = choices;
    this.rendezvous = rendezvous;
    this.teardown = teardown;
  }

  JoinedPe run(Installation installation) {
    int pesOnHost = SharedMemory.users(step(SharedMemory::card), job.pe());
    List<Map<String, String>> heaps = step(() -> createRegion(installation, pesOnHost));
    Ground ground = requireNonNull(this.ground);
    try {
      connect(ground, step(() -> build(ground, heaps)));
    } catch (RuntimeException | Error e) {
      Optional.ofNullable(plan).ifPresent(Plan::finish);
      throw e;
    }
    JoinedPe pe = requireNonNull(joined);
    ground.log().start();
    pe.peers.start();
    if (ground.store() != null) {
      step(
          () -> {
            pe.persistence.recover(
                requireNonNull(holdings), new StoreComparison(heaps, job.size()));
            pe.persistence.start();
            return Map.of();
          });
      pe.persistence.noteStart();
    }
    // From its first heartbeat on, the others hold this PE to job.failure-timeout.
    ground.log().requireMajority();
    pe.mode.onJoined(job.host());
    try {
      // Tells each PE that all are through with the rendezvous.
      pe.world.barrier();
    } catch (PeerFailedException e) {
      pe.pe.policy().tolerate(e);
    }
    return pe;
  }

  private Map<String, String> createRegion(Installation installation, int pesOnHost) {
    ControlThread log =
        teardown.add(new ControlThread(job, choices.consensus(), rendezvous, List.of()));
    Ground prepared =
        Ground.prepare(
            setup,
            choices,
            installation,
            rendezvous,
            log,
            Ground.emptyNames(job),
            pesOnHost,
            teardown);
    ground = prepared;
    return Cards.join(
        prepared.regions().card(),
        prepared.store() == null ? Map.of() : prepared.store().card(),
        Map.of(HOST, Ground.host(rendezvous), LOG, log.address()));
  }

  /** Builds the PE, and after its reservations starts the transports, whose card it returns. */
  private Map<String, String> build(Ground ground, List<Map<String, String>> heaps) {
    if (ground.store() != null) {
      holdings =
          ground
              .store()
              .admit(
                  new StoreComparison(heaps, job.size()),
                  Regions.token(heaps),
                  ground.regions().namedFileBytes());
    }
    ground.regions().mapPeers(heaps);
    List<Member> founders =
        IntStream.range(0, job.size())
            .mapToObj(
                pe ->
                    Member.founder(
                        pe,
                        requireNonNull(heaps.get(pe).get(HOST)),
                        requireNonNull(heaps.get(pe).get(LOG))))
            .toList();
    ground.log().load(new JobState(ground.names(), founders));
    joined =
        new JoinedPe(ground, Regions.jobId(heaps), MembershipView.ofFounders(job.size()), teardown);
    plan = new Plan(joined.transports, job, choices.transports(), true);
    return plan.start();
  }

  private void connect(Ground ground, List<Map<String, String>> lean) {
    Plan routes = requireNonNull(plan);
    List<Map<String, String>> addresses = Round.areTooLean(lean) ? step(routes::startAll) : lean;
    step(
        () -> {
          ground.regions().unlink();
          routes.connect(addresses, requireNonNull(joined).needsTransportsAtomics());
          routes.commit();
          return Map.of();
        });
  }

  /** Runs a step that gives a card, and returns every PE's, unless it failed on any. */
  private List<Map<String, String>> step(Supplier<Map<String, String>> step) {
    Map<String, String> card;
    try {
      card = step.get();
    } catch (RuntimeException e) {
      String cause =
          "PE "
              + job.pe()
              + " cannot start: "
              + (e instanceof ShmemException ? e.getMessage() : e.toString());
      rendezvous.exchange(Map.of(ERROR, cause));
      throw new StartupException(cause, e);
    }
    List<Map<String, String>> cards = rendezvous.exchange(card);
    for (Map<String, String> other : cards) {
      String cause = other.get(ERROR);
      if (cause != null) {
        throw new StartupException(cause);
      }
    }
    return cards;
  }
}
