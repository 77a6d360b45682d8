package io.jshmem.control.failure;

import io.jshmem.ShmemException;
import io.jshmem.control.Command;
import io.jshmem.control.Effects;
import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import io.jshmem.control.Proposer;
import io.jshmem.control.driver.ControlThread;
import io.jshmem.control.routing.Transports;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.DepartureFlags;
import io.jshmem.runtime.pe.FailurePolicy;
import io.jshmem.runtime.pe.FencingTable;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipUpdater;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.runtime.route.RouteSwitcher;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Rendezvous;
import io.jshmem.spi.support.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/**
 * The thread that watches a PE's peers for the failure detector, and fences those that the log has
 * put out of the job. It never waits for another PE.
 */
public final class PeerMonitor implements PeerWatch {
  /** Unavailable is counted in these, so that a pause of this PE is not held against the others. */
  private static final Duration TICK = Duration.ofMillis(100);

  /** A peer that has been silent for so long may be gone, if an operator says so. */
  private static final int DOUBTFUL_TICKS = 15;

  /** For so long a call must be blocked on a PE that has no majority, before its route is cut. */
  private static final int BLOCKED_TICKS = 5;

  /** The first connection of a JVM that has just started is slow. */
  private static final int FIRST_ECHO_TICKS = 100;

  /** What is known of one incarnation. Only the monitor's thread writes it. */
  private static final class PeerState {
    final int incarnation;
    int echo;
    long ticks;
    int blockedTicks;
    boolean isFenced;
    volatile long silentTicks;
    volatile long excusedTicks;

    /** Since the last sign of incarnation. Unlike {@link #silentTicks} it knows no excuse. */
    volatile long unheardTicks;

    volatile boolean hasEnded;
    volatile boolean isRefused;

    PeerState(int incarnation) {
      this.incarnation = incarnation;
    }

    void countTick(boolean isHeard) {
      unheardTicks = isHeard ? 0 : unheardTicks + 1;
    }
  }

  private final LocalPe pe;
  private final MembershipView membership;
  private final MembershipUpdater updater;
  private final DepartureFlags departures;
  private final Presence presence;
  private final FailurePolicy policy;
  private final Regions regions;
  private final Rendezvous rendezvous;
  private final Transports transports;
  private final FencingTable fencing;
  private final Heartbeats heartbeats;
  private final NoticePublisher notices;
  private final long failureTicks;
  private final long failoverTicks;
  private final Map<Integer, PeerState> peers = new ConcurrentHashMap<>();
  private final Thread thread;
  private volatile List<Member> members = List.of();
  private volatile boolean closed;

  /** Takes the address of this PE's log. */
  public PeerMonitor(
      LocalPe pe,
      Routes routes,
      MembershipView membership,
      MembershipUpdater updater,
      DepartureFlags departures,
      Presence presence,
      FailurePolicy policy,
      Regions regions,
      Rendezvous rendezvous,
      Transports transports,
      FencingTable fencing,
      Heartbeats heartbeats,
      String address) {
    this.pe = pe;
    this.membership = membership;
    this.updater = updater;
    this.departures = departures;
    this.presence = presence;
    this.policy = policy;
    this.regions = regions;
    this.rendezvous = rendezvous;
    this.transports = transports;
    this.fencing = fencing;
    this.heartbeats = heartbeats;
    this.notices = new NoticePublisher(rendezvous, new MemberNotice(pe.job().pe(), address));
    this.failureTicks = pe.job().get(Parameters.FAILURE_TIMEOUT).dividedBy(TICK);
    this.failoverTicks = pe.job().get(Parameters.ROUTE_TIMEOUT).dividedBy(TICK);
    this.thread = Threads.named("jshmem-monitor" + pe.job().pe()).unstarted(this::run);
  }

  @Override
  public void start() {
    thread.start();
  }

  @Override
  public void open() {
    notices.open();
  }

  @Override
  public void onMembers(List<Member> present) {
    Member own = present.get(pe.job().pe());
    if (own.id().incarnation() != membership.ownIncarnation()) {
      updater.expel("was replaced by a later start");
    } else if (own.hasFailed()) {
      updater.expel(own.cause());
    }
    present.stream()
        .filter(Member::hasFailed)
        .forEach(member -> updater.fail(member.pe(), member.id().incarnation(), member.cause()));
    members = present;
    LockSupport.unpark(thread);
  }

  @Override
  public boolean hasEnded(Member member) {
    return find(member).filter(peer -> peer.hasEnded).isPresent();
  }

  @Override
  public Effects.Link link(Member member) {
    if (membership.of(member.pe()).outlived(member.id().incarnation())) {
      return Effects.Link.DISCONNECTED;
    }
    long silentTicks = find(member).map(peer -> peer.silentTicks - peer.excusedTicks).orElse(0L);
    // A transport takes its own time-out to find that a route is broken and to try the next.
    return silentTicks > failureTicks
            && (silentTicks > failureTicks + failoverTicks
                || !transports.hasAlternative(member.pe()))
        ? Effects.Link.SILENT
        : Effects.Link.WORKING;
  }

  @Override
  public boolean isFenced(Member member) {
    return find(member).filter(peer -> peer.isRefused).isPresent();
  }

  @Override
  public void requireSilent(Member member) {
    Deadline deadline = Deadline.after(TICK.multipliedBy(2L * DOUBTFUL_TICKS));
    while (link(member) != Effects.Link.DISCONNECTED
        && find(member)
            .filter(peer -> peer.hasEnded || peer.unheardTicks > DOUBTFUL_TICKS)
            .isEmpty()) {
      if (deadline.hasExpired()) {
        throw new ShmemException(
            "PE " + member.pe() + " is still running; stop it, or evict only a PE that is gone");
      }
      Backoff.park(TICK.toNanos());
    }
  }

  /** The log would otherwise learn of it only when something waits, and keep this PE's vote. */
  @Override
  public void onClose(Proposer proposer) {
    MemberId self = new MemberId(pe.job().pe(), membership.ownIncarnation());
    proposer.submit(new Command.Departed(self, Member.Status.CLOSED));
  }

  @Override
  public boolean resign(ControlThread log) {
    boolean goesOn = presence.remaining().findAny().isPresent() || membership.isExpelled();
    if (goesOn) {
      log.resign();
    }
    return goesOn;
  }

  @Override
  public void close() {
    closed = true;
    if (thread.isAlive()) {
      LockSupport.unpark(thread);
      Threads.join(thread, Duration.ofSeconds(5));
    }
    heartbeats.close();
  }

  private Optional<PeerState> find(Member member) {
    return Optional.ofNullable(peers.get(member.pe()))
        .filter(peer -> peer.incarnation == member.id().incarnation());
  }

  private void run() {
    try {
      for (long nextTick = System.nanoTime(); !closed && !membership.isExpelled(); ) {
        List<Member> present = members;
        present.stream().filter(Member::hasFailed).forEach(this::fence);
        if (System.nanoTime() - nextTick >= 0) {
          nextTick = System.nanoTime() + TICK.toNanos();
          present.stream()
              .filter(member -> !member.hasFailed() && member.pe() != pe.job().pe())
              .forEach(this::watch);
          notices.update(present, !membership.hasMajority() && !pe.isClosed());
        }
        LockSupport.parkNanos(nextTick - System.nanoTime());
      }
      if (!closed) {
        notices.close();
      }
    } catch (RuntimeException | Error e) {
      policy.onThreadFailure(e);
      throw e;
    }
  }

  private void watch(Member member) {
    int other = member.pe();
    PeerState peer = peerOf(member);
    if (membership.of(other).incarnation() != member.id().incarnation()) {
      // The log has it as a member before this PE has connected to it.
      peer.countTick(false);
    } else if (regions.mapping(other).isPresent()) {
      peer.hasEnded = !regions.isMappedBy(other);
      departures.repeat(other);
    } else {
      peer.hasEnded = !rendezvous.isAlive(other);
      listen(other, peer);
    }
  }

  private void listen(int other, PeerState peer) {
    RouteSwitcher switcher = pe.window(other).switcher();
    int echo = heartbeats.echoOf(other);
    // With no transport, a call has route.timeout to wait for one.
    boolean isExcused = switcher.epoch().isNone() || (echo == 0 && peer.ticks++ < FIRST_ECHO_TICKS);
    peer.silentTicks = echo != peer.echo || isExcused ? 0 : peer.silentTicks + 1;
    peer.countTick(echo != peer.echo);
    peer.echo = echo;
    // After a cut the log may be back well before a route: TCP doubles its pause at each retry, so
    // the next may come as long after the cut as that has lasted.
    if (peer.silentTicks == 0 || !membership.hasMajority()) {
      peer.excusedTicks = peer.silentTicks + Math.min(peer.silentTicks, failoverTicks);
    }
    if (membership.hasFailed(other)) {
      return;
    }
    heartbeats.send(other);
    // No majority can expel the peer, and a call must not hang. Cutting the route costs one of the
    // two its place in the job, so an idle route stays.
    boolean blocks =
        !membership.hasMajority()
            && peer.silentTicks > failureTicks
            && (switcher.hasCalls() || pe.waits().hasWaiters());
    peer.blockedTicks = blocks ? peer.blockedTicks + 1 : 0;
    if (peer.blockedTicks > BLOCKED_TICKS) {
      updater.disconnect(other, "cannot be reached");
    }
  }

  private void fence(Member member) {
    PeerState peer = peerOf(member);
    int other = member.pe();
    if (!peer.isFenced && fencing.isFencedAt(pe.job().pe(), other, peer.incarnation)) {
      peer.isFenced = true;
    } else if (!peer.isFenced) {
      if (!peer.isRefused) {
        transports.fenceFailed();
      }
      // Nothing can refuse a neighbour's mapping. It lets go once it learns that it is out.
      if (!regions.isMappedBy(other) && !transports.hasUnfenced()) {
        fencing.add(other, peer.incarnation);
      }
    }
    peer.isRefused = true;
  }

  private PeerState peerOf(Member member) {
    return find(member)
        .orElseGet(
            () -> {
              PeerState peer = new PeerState(member.id().incarnation());
              peers.put(member.pe(), peer);
              return peer;
            });
  }
}
