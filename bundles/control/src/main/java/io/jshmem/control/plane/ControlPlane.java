package io.jshmem.control.plane;

import io.jshmem.ShmemException;
import io.jshmem.control.Command;
import io.jshmem.control.ControlNode;
import io.jshmem.control.Effects;
import io.jshmem.control.Member;
import io.jshmem.control.Round;
import io.jshmem.control.driver.ControlThread;
import io.jshmem.control.driver.RegionChannel;
import io.jshmem.control.driver.RoundWorker;
import io.jshmem.control.failure.PeerWatch;
import io.jshmem.control.routing.Transports;
import io.jshmem.control.swap.Reconfigurations;
import io.jshmem.runtime.pe.DepartureFlags;
import io.jshmem.runtime.pe.FailurePolicy;
import io.jshmem.runtime.pe.MembershipUpdater;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Job;
import io.jshmem.spi.support.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * One PE's control plane while it runs: it drives the periodic work, evicts PEs for an operator,
 * and in the end takes the PE out of the log. Thread-safe.
 */
public final class ControlPlane implements AutoCloseable {
  /** Work of another bundle that the control thread does. None of it may block. */
  public interface Task {
    /** Called after each poll of the log. */
    void afterPoll();

    /** Called about ten times a second. */
    void periodically();

    /** Called once the log is closed and the routes are given up. It may block briefly. */
    void afterClose();
  }

  private static final long PERIOD_NANOS = 100_000_000;

  /** Enough for a change of leader. */
  private static final Duration LONGEST_HAND_OVER = Duration.ofSeconds(4);

  private static final Duration LONGEST_EVICTION = Duration.ofSeconds(15);

  private final Job job;
  private final MembershipView membership;
  private final MembershipUpdater updater;
  private final DepartureFlags departures;
  private final Presence presence;
  private final ControlThread log;
  private final RegionChannel channel;
  private final Transports transports;
  private final PeerWatch peers;
  private final Reconfigurations reconfigurations;
  private final List<Task> tasks = new CopyOnWriteArrayList<>();
  private volatile List<Member> members = List.of();
  private volatile boolean isClosing;
  private long lastPeriod = System.nanoTime();

  public ControlPlane(
      Job job,
      MembershipView membership,
      MembershipUpdater updater,
      DepartureFlags departures,
      Presence presence,
      FailurePolicy policy,
      ControlThread log,
      RegionChannel channel,
      Transports transports,
      PeerWatch peers,
      Reconfigurations reconfigurations) {
    this.job = job;
    this.membership = membership;
    this.updater = updater;
    this.departures = departures;
    this.presence = presence;
    this.log = log;
    this.channel = channel;
    this.transports = transports;
    this.peers = peers;
    this.reconfigurations = reconfigurations;
    log.attach(channel, new PeEffects(), membership, policy);
  }

  /** Starts to watch the settings and the bundles, and to run a task. */
  public void open(Task task) {
    tasks.add(task);
    log.follow(_ -> afterPoll());
  }

  /** Returns the addresses of the other members, as this PE last knew them. */
  public List<String> contacts() {
    return members.stream()
        .filter(member -> !member.hasFailed() && member.pe() != job.pe())
        .map(Member::address)
        .toList();
  }

  /**
   * Removes a PE that an operator has declared gone for good, and blocks until it is out of the
   * job.
   */
  public void evict(int other) {
    if (other < 0 || other >= job.size() || other == job.pe()) {
      throw new IllegalArgumentException(
          other == job.pe()
              ? "PE " + other + " is running"
              : "the job has no PE " + other + "; its PEs are 0 to " + (job.size() - 1));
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
        Backoff.park(PERIOD_NANOS / 10)) {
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
   * Waits for an open round to end, and returns whether this PE must go on serving the others. If
   * not, it has left the log.
   */
  public boolean leave(boolean isNeededAnyway) {
    CompletableFuture<Boolean> serves = new CompletableFuture<>();
    RoundWorker worker = reconfigurations.worker();
    worker.betweenRounds(
        () -> {
          boolean isNeeded = isNeededAnyway || transports.servesMemory();
          if (!isNeeded) {
            worker.retire();
          }
          serves.complete(isNeeded);
        });
    while (!serves.isDone() && !presence.isJobOver() && membership.hasMajority()) {
      Backoff.park(PERIOD_NANOS / 500);
    }
    if (serves.getNow(isNeededAnyway || transports.servesMemory())) {
      peers.onClose(log.proposer());
      return true;
    }
    // A peer that sees this PE gone assumes that all its messages have arrived.
    log.handOver(presence::isJobOver);
    log.close();
    return false;
  }

  @Override
  public void close() {
    isClosing = true;
    reconfigurations.worker().retire();
    if (membership.hasMajority() && peers.resign(log)) {
      Deadline deadline = Deadline.after(LONGEST_HAND_OVER);
      log.handOver(() -> deadline.nanosLeft() <= 0);
    } else if (!presence.isJobOver()) {
      channel.flush();
    }
    transports.abandonRoutes();
    log.close();
    reconfigurations.close();
    channel.close();
    tasks.forEach(Task::afterClose);
  }

  private void afterPoll() {
    if (isClosing) {
      return;
    }
    tasks.forEach(Task::afterPoll);
    if (System.nanoTime() - lastPeriod > PERIOD_NANOS) {
      lastPeriod = System.nanoTime();
      peers.poll();
      tasks.forEach(Task::periodically);
      reconfigurations.poll();
      if (presence.isJobOver()) {
        var _ = log.call(this::stopRequests);
      }
    }
  }

  private boolean stopRequests(ControlNode node) {
    node.stop(
        () ->
            membership.isExpelled()
                ? membership.failure(job.pe())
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
      updater.setMajority(hasMajority ? null : log.noMajority().getMessage());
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
      return !presence.hasLeft(other)
          ? Member.Status.ACTIVE
          : departures.hasStopped(other) ? Member.Status.GONE : Member.Status.CLOSED;
    }
  }
}
