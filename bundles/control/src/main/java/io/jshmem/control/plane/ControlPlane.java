package io.jshmem.control.plane;

import io.jshmem.ShmemException;
import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import io.jshmem.control.driver.ControlThread;
import io.jshmem.control.driver.RegionChannel;
import io.jshmem.control.driver.RoundWorker;
import io.jshmem.control.failure.PeerWatch;
import io.jshmem.control.routing.Transports;
import io.jshmem.control.swap.ControlLinks;
import io.jshmem.control.swap.Reconfigurations;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.support.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;

/**
 * One PE's control plane while it runs: it drives the periodic work, evicts PEs for an operator,
 * and in the end takes the PE out of the log. Thread-safe.
 */
public final class ControlPlane implements AutoCloseable {
  /** Work of another bundle that the control thread does. None of it may block. */
  public interface Task {
    /** Called after each poll of the log. */
    void afterPoll();

    /** Called several times a second. */
    void periodically();

    /** Called once the log is closed and the routes are given up. It may block briefly. */
    void afterClose();
  }

  private static final long PERIOD_NANOS = 100_000_000;

  /** Enough for a change of leader. */
  private static final Duration LONGEST_HAND_OVER = Duration.ofSeconds(4);

  private static final Duration LONGEST_EVICTION = Duration.ofSeconds(15);

  private final ConfiguredJob job;
  private final MembershipView membership;
  private final Presence presence;
  private final ControlThread log;
  private final RegionChannel channel;
  private final Transports transports;
  private final PeerWatch peers;
  private final Reconfigurations reconfigurations;
  private final LocalEffects effects;
  private final List<Task> tasks = new CopyOnWriteArrayList<>();

  // For the control thread.
  private long lastPeriod = System.nanoTime();
  private boolean hasStoppedRequests;

  ControlPlane(
      ConfiguredJob job,
      MembershipView membership,
      Presence presence,
      ControlLinks links,
      PeerWatch peers,
      Reconfigurations reconfigurations,
      LocalEffects effects) {
    this.job = job;
    this.membership = membership;
    this.presence = presence;
    this.log = links.log();
    this.channel = links.channel();
    this.transports = links.transports();
    this.peers = peers;
    this.reconfigurations = reconfigurations;
    this.effects = effects;
  }

  /** Starts to watch the settings and the bundles, and to run a task. */
  public void open(Task task) {
    tasks.add(task);
    log.follow(_ -> afterPoll());
  }

  /** Wakes the control thread if a message has come. The sender has rung this PE's doorbell. */
  public void wakeForMessages() {
    if (channel.hasNews()) {
      log.wake();
    }
  }

  /** Returns the addresses of the other members, as this PE last knew them. */
  public List<String> contacts() {
    return effects.members().stream()
        .filter(member -> !member.hasFailed() && member.pe() != job.pe())
        .map(Member::address)
        .toList();
  }

  /**
   * Counts the PEs that have failed and have not been replaced. One that leaves an open job has
   * not.
   */
  public long failed() {
    return effects.members().stream()
        .filter(member -> member.hasFailed() && !(job.isOpen() && member.isVacantByChoice()))
        .count();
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
    Member member = effects.members().get(other);
    if (member.hasFailed()) {
      return;
    }
    peers.requireSilent(member);
    var _ = log.execute(node -> node.evict(member));
    for (Deadline deadline = Deadline.after(LONGEST_EVICTION);
        isLiving(member.id());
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
    BooleanSupplier mustServe = () -> isNeededAnyway || transports.servesMemory();
    CompletableFuture<Boolean> serves = new CompletableFuture<>();
    RoundWorker worker = reconfigurations.worker();
    worker.betweenRounds(
        () -> {
          boolean isNeeded = mustServe.getAsBoolean();
          if (!isNeeded) {
            worker.retire();
          }
          serves.complete(isNeeded);
        });
    while (!serves.isDone() && !presence.isJobOver() && membership.hasMajority()) {
      Backoff.park(PERIOD_NANOS / 500);
    }
    if (serves.isDone() ? serves.join() : mustServe.getAsBoolean()) {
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
    effects.beginClose();
    reconfigurations.worker().retire();
    // The log of an open job may work although too few of the listed hosts are up.
    if ((membership.hasMajority() || job.isOpen()) && jobGoesOn()) {
      log.resign();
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

  /** Returns whether the job goes on once this PE is out of it. */
  private boolean jobGoesOn() {
    return job.survivesFailures()
        && (presence.remaining().findAny().isPresent() || membership.isExpelled());
  }

  private boolean isLiving(MemberId id) {
    Member latest = effects.members().get(id.pe());
    return latest.id().equals(id) && !latest.hasFailed();
  }

  private void afterPoll() {
    if (effects.isClosing()) {
      return;
    }
    tasks.forEach(Task::afterPoll);
    if (System.nanoTime() - lastPeriod > PERIOD_NANOS) {
      lastPeriod = System.nanoTime();
      peers.poll();
      tasks.forEach(Task::periodically);
      reconfigurations.poll();
      if (!hasStoppedRequests && presence.isJobOver()) {
        hasStoppedRequests = true;
        var _ = log.execute(node -> node.stop(this::endOfJob));
      }
    }
  }

  private RuntimeException endOfJob() {
    return membership.isExpelled()
        ? membership.failure(job.pe())
        : new ShmemException("the job has ended");
  }
}
