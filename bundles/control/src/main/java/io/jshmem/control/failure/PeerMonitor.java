package io.jshmem.control.failure;

import static io.jshmem.control.failure.PeerSilence.TICK;

import io.jshmem.ShmemException;
import io.jshmem.control.Command;
import io.jshmem.control.Effects;
import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import io.jshmem.control.Proposer;
import io.jshmem.runtime.pe.FailurePolicy;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipUpdater;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.support.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * The thread that checks a PE's peers for the failure detector, and fences those that the log has
 * removed from the job. It never waits for another PE.
 */
public final class PeerMonitor implements PeerWatch {
  private final LocalPe pe;
  private final MembershipView membership;
  private final MembershipUpdater updater;

  private final FailurePolicy policy;
  private final PeerLiveness liveness;
  private final Fencer fencer;
  private final NoticePublisher notices;
  private final Thread thread;
  private volatile List<Member> members = List.of();
  private volatile boolean closed;

  public PeerMonitor(
      LocalPe pe,
      MembershipView membership,
      MembershipUpdater updater,
      FailurePolicy policy,
      PeerLiveness liveness,
      Fencer fencer,
      NoticePublisher notices) {
    this.pe = pe;
    this.membership = membership;
    this.updater = updater;

    this.policy = policy;
    this.liveness = liveness;
    this.fencer = fencer;
    this.notices = notices;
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
    return liveness.hasEnded(member.id());
  }

  @Override
  public Effects.Link link(Member member) {
    return liveness.link(member.id());
  }

  @Override
  public boolean isFenced(Member member) {
    return fencer.isRefused(member.id());
  }

  @Override
  public void requireSilent(Member member) {
    Deadline deadline = Deadline.after(TICK.multipliedBy(2L * PeerSilence.EVICTABLE_TICKS));
    while (!liveness.isEvictable(member.id())) {
      if (deadline.hasExpired()) {
        throw new ShmemException(
            "PE " + member.pe() + " is still running, or only paused; kill it first");
      }
      Backoff.park(TICK.toNanos());
    }
  }

  /** Tells the log at once. Otherwise this PE would stay a voter until something waits for it. */
  @Override
  public void onClose(Proposer proposer) {
    MemberId self = new MemberId(pe.job().pe(), membership.ownIncarnation());
    proposer.submit(new Command.Departed(self, Member.Status.CLOSED));
  }

  @Override
  public void close() {
    closed = true;
    if (thread.isAlive()) {
      LockSupport.unpark(thread);
      Threads.join(thread, Duration.ofSeconds(5));
    }
    liveness.close();
  }

  private void run() {
    try {
      for (long nextTick = System.nanoTime(); !closed && !membership.isExpelled(); ) {
        List<Member> present = members;
        present.stream().filter(Member::hasFailed).map(Member::id).forEach(fencer::fence);
        if (System.nanoTime() - nextTick >= 0) {
          nextTick = System.nanoTime() + TICK.toNanos();
          present.stream()
              .filter(member -> !member.hasFailed() && member.pe() != pe.job().pe())
              .map(Member::id)
              .forEach(this::check);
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

  private void check(MemberId peer) {
    if (!liveness.check(peer)) {
      updater.disconnect(peer.pe(), "cannot be reached");
    }
  }
}
