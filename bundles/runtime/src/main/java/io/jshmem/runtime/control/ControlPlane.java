package io.jshmem.runtime.control;

import io.jshmem.ShmemException;
import io.jshmem.control.Command;
import io.jshmem.control.ControlNode;
import io.jshmem.control.Effects;
import io.jshmem.control.Member;
import io.jshmem.control.Round;
import io.jshmem.runtime.monitor.PeStatus;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.transport.Transports;
import io.jshmem.runtime.wait.Threads;
import io.jshmem.spi.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** Connects a PE to its end of the job's log, and takes it out again. Thread-safe. */
public final class ControlPlane implements AutoCloseable {
  /** What a round may change on this PE, and what it selects from. */
  public record Parts(
      Transports transports,
      AtomicChoice atomics,
      Installation installation,
      Catalog catalog,
      Map<String, String> selected) {}

  private static final long CHORES_NANOS = 100_000_000;

  /** Enough for a change of leader. */
  private static final Duration LONGEST_HAND_OVER = Duration.ofSeconds(4);

  private static final Duration LONGEST_EVICTION = Duration.ofSeconds(15);

  private final LocalPe pe;
  private final ControlThread log;
  private final RegionChannel channel;
  private final Transports transports;
  private final PeerWatch peers;
  private final Reconfigurations reconfigurations;
  private final StatusRequests statuses;
  private volatile Runnable chores = () -> {};
  private volatile List<Member> members = List.of();
  private volatile boolean isClosing;
  private long lastChores = System.nanoTime();

  /** Takes what does this PE's steps when another rejoins. */
  public ControlPlane(
      LocalPe pe,
      ControlThread log,
      RegionChannel channel,
      Parts parts,
      PeerWatch peers,
      Function<Round, Map<String, String>> admissions) {
    this.pe = pe;
    this.log = log;
    this.channel = channel;
    this.transports = parts.transports;
    this.peers = peers;
    this.reconfigurations = new Reconfigurations(pe, log, channel, parts, admissions);
    Reconfigurations counter = reconfigurations;
    AtomicChoice atomics = parts.atomics;
    this.statuses =
        new StatusRequests(
            pe,
            channel,
            waits -> PeStatus.of(pe, transports, atomics.name(), counter.swaps(), waits));
    log.attach(channel, new PeEffects(), pe);
  }

  /** Starts to answer operators and to watch the settings, and does these chores as often. */
  public void open(Runnable regularChores) {
    chores = regularChores;
    log.follow(_ -> afterPoll());
  }

  public Reconfigurations reconfigurations() {
    return reconfigurations;
  }

  /** Asks a PE for its status, as text or as JSON. A caller that gives up completes the result. */
  public CompletableFuture<String> status(int other, boolean json) {
    CompletableFuture<String> answer = statuses.ask(other, json);
    log.wake();
    return answer;
  }

  /** Returns the addresses of the other members, as this PE last knew them. */
  public List<String> contacts() {
    return members.stream()
        .filter(member -> !member.hasFailed() && member.pe() != pe.job().pe())
        .map(Member::address)
        .toList();
  }

  /** Takes an operator's word that a PE is gone for good, and blocks until it is out of the job. */
  public void evict(int other) {
    if (other < 0 || other >= pe.job().size() || other == pe.job().pe()) {
      throw new IllegalArgumentException(
          other == pe.job().pe()
              ? "PE " + other + " is running"
              : "the job has no PE " + other + "; its PEs are 0 to " + (pe.job().size() - 1));
    }
    Member member = members.get(other);
    if (member.hasFailed()) {
      return;
    }
    peers.requireSilent(member);
    var _ =
        log.call(
            node -> {
              node.evict(member);
              return true;
            });
    for (Deadline deadline = Deadline.after(LONGEST_EVICTION);
        members.get(other).id().equals(member.id()) && !members.get(other).hasFailed();
        Threads.nap(CHORES_NANOS / 10)) {
      if (deadline.hasExpired()) {
        throw new ShmemException(
            "PE "
                + other
                + " is noted as gone, but the job still has no majority; evict the other PEs that"
                + " are gone too, or start them again");
      }
    }
  }

  /**
   * Waits out a round that is under way, and returns whether this PE must go on serving the others.
   * If not, it has left the log.
   */
  public boolean leave(boolean isNeededAnyway) {
    CompletableFuture<Boolean> serves = new CompletableFuture<>();
    RoundWorker worker = reconfigurations.worker();
    worker.betweenRounds(
        () -> {
          boolean isNeeded = isNeededAnyway || transports.serveMemory();
          if (!isNeeded) {
            worker.retire();
          }
          serves.complete(isNeeded);
        });
    while (!serves.isDone() && !pe.presence().isJobOver() && pe.updater().hasMajority()) {
      Threads.nap(CHORES_NANOS / 500);
    }
    if (serves.getNow(isNeededAnyway || transports.serveMemory())) {
      peers.onClose(log.proposer());
      return true;
    }
    // Whoever sees that this PE has gone takes its messages to have arrived.
    log.handOver(pe.presence()::isJobOver);
    log.close();
    return false;
  }

  @Override
  public void close() {
    isClosing = true;
    reconfigurations.worker().retire();
    if (pe.updater().hasMajority() && peers.resign(log)) {
      Deadline deadline = Deadline.after(LONGEST_HAND_OVER);
      log.handOver(() -> deadline.nanosLeft() <= 0);
    } else if (!pe.presence().isJobOver()) {
      channel.flush();
    }
    transports.abandonRoutes();
    log.close();
    reconfigurations.close();
    channel.close();
    statuses.close();
  }

  private void afterPoll() {
    if (isClosing) {
      return;
    }
    statuses.advance();
    if (System.nanoTime() - lastChores > CHORES_NANOS) {
      lastChores = System.nanoTime();
      chores.run();
      reconfigurations.lookAround();
      if (pe.presence().isJobOver()) {
        var _ = log.call(this::stopRequests);
      }
    }
  }

  private boolean stopRequests(ControlNode node) {
    node.stop(
        () ->
            pe.updater().isExpelled()
                ? pe.updater().failure(pe.job().pe())
                : new ShmemException("the job has ended"));
    return true;
  }

  private final class PeEffects implements Effects {
    @Override
    public void onMembers(List<Member> present) {
      members = present;
      if (!isClosing) {
        peers.onMembers(present);
      }
    }

    @Override
    public void perform(Round round, Consumer<Command.StepDone> report) {
      reconfigurations.worker().perform(round, report);
    }

    @Override
    public void finishRound() {
      if (!isClosing) {
        reconfigurations.worker().finishRound();
      }
    }

    @Override
    public void onMajority(boolean hasMajority) {
      pe.updater().setMajority(hasMajority ? null : log.noMajority().getMessage());
    }

    @Override
    public boolean hasEnded(Member member) {
      return peers.hasEnded(member);
    }

    @Override
    public Link link(Member member) {
      return peers.link(member);
    }

    @Override
    public boolean isFenced(Member member) {
      return peers.isFenced(member);
    }

    @Override
    public Member.Status departure(int other) {
      return pe.presence().departure(other);
    }
  }
}
