package io.jshmem.control.plane;

import io.jshmem.control.Command;
import io.jshmem.control.Effects;
import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import io.jshmem.control.Round;
import io.jshmem.control.driver.ControlThread;
import io.jshmem.control.driver.RoundWorker;
import io.jshmem.control.failure.PeerWatch;
import io.jshmem.runtime.pe.DepartureFlags;
import io.jshmem.runtime.pe.MembershipUpdater;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.pe.Presence;
import java.util.List;
import java.util.function.Consumer;

/** Passes the control node's effects on to the parts of a real PE. */
final class LocalEffects implements Effects {
  private final MembershipView membership;
  private final MembershipUpdater updater;
  private final DepartureFlags departures;
  private final Presence presence;
  private final ControlThread log;
  private final PeerWatch peers;
  private final RoundWorker worker;
  private volatile List<Member> members = List.of();
  private volatile boolean isClosing;

  LocalEffects(
      MembershipView membership,
      MembershipUpdater updater,
      DepartureFlags departures,
      Presence presence,
      ControlThread log,
      PeerWatch peers,
      RoundWorker worker) {
    this.membership = membership;
    this.updater = updater;
    this.departures = departures;
    this.presence = presence;
    this.log = log;
    this.peers = peers;
    this.worker = worker;
  }

  /** Returns the members as the log last had them. Thread-safe. */
  List<Member> members() {
    return members;
  }

  /** Stops passing changes on to the parts that are about to close. Thread-safe. */
  void beginClose() {
    isClosing = true;
  }

  boolean isClosing() {
    return isClosing;
  }

  @Override
  public void onMembers(List<Member> present) {
    members = present;
    if (!isClosing) {
      peers.onMembers(present);
    }
  }

  @Override
  public void perform(Round round, Consumer<Command.StepDone> report) {
    worker.perform(round, report);
  }

  @Override
  public void finishRound() {
    if (!isClosing) {
      worker.finishRound();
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
  public Member.Status departure(MemberId member) {
    int other = member.pe();
    // Until this PE has admitted a new incarnation, the flag is still that of the last.
    return membership.of(other).incarnation() != member.incarnation() || !presence.hasLeft(other)
        ? Member.Status.ACTIVE
        : departures.hasStopped(other) ? Member.Status.GONE : Member.Status.CLOSED;
  }
}
