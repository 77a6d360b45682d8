package io.jshmem.control.rejoin;

import io.jshmem.ShmemException;
import io.jshmem.control.Command;
import io.jshmem.control.Round;
import io.jshmem.control.driver.RegionChannel;
import io.jshmem.control.routing.Transports;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.DepartureFlags;
import io.jshmem.runtime.pe.FencingTable;
import io.jshmem.runtime.pe.Incarnation;
import io.jshmem.runtime.pe.MembershipUpdater;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.RouteEpoch;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.team.Teams;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A member's steps in the round that lets a PE rejoin. They may block. */
public final class AdmissionSteps implements AutoCloseable {
  /** The parts of the PE {@code me} that keep something about each peer's incarnation. */
  public record PeerTables(
      int me,
      FencingTable fencing,
      DepartureFlags departures,
      RegionChannel channel,
      Teams teams) {}

  private final Routes routes;
  private final MembershipView membership;
  private final MembershipUpdater updater;
  private final Regions regions;
  private final Transports transports;
  private final PeerTables tables;
  private final Supplier<RejoinInfo> own;

  /** The exchange with the PE that has last asked to rejoin. */
  private @Nullable HeapExchange heaps;

  /** The supplier gives this member's answer to a PE that rejoins. */
  public AdmissionSteps(
      Routes routes,
      MembershipView membership,
      MembershipUpdater updater,
      Regions regions,
      Transports transports,
      PeerTables tables,
      Supplier<RejoinInfo> own) {
    this.routes = routes;
    this.membership = membership;
    this.updater = updater;
    this.regions = regions;
    this.transports = transports;
    this.tables = tables;
    this.own = own;
  }

  /** Does a step, and returns the report. */
  public Map<String, String> perform(Round round) {
    Command.Join join = (Command.Join) round.subject();
    if (round.stage() == Round.Stage.ADMIT) {
      admit(join.pe(), RejoinInfo.of(join.report()));
      return Map.of();
    }
    // Fail the round instead of waiting, as another round may first have to restart a transport.
    // The PE that rejoins asks again.
    if (!isOutOfUse(join.pe())) {
      throw new ShmemException("its last incarnation is still in use");
    }
    // This PE's puts for the broken teams must complete before their memory is reused.
    routes.quietUnmapped();
    sendHeaps(join.attemptId());
    return own.get().report();
  }

  @Override
  public synchronized void close() {
    try (var _ = heaps) {
      heaps = null;
    }
  }

  private synchronized void sendHeaps(String attemptId) {
    close();
    heaps = HeapExchange.connect(attemptId);
    heaps.send(regions.openHeaps(membership::hasFailed));
  }

  private synchronized void mapHeap(int other, int incarnation, Map<String, String> theirs) {
    try {
      Optional.ofNullable(heaps).ifPresent(HeapExchange::receive);
      regions.mapLate(other, incarnation, theirs);
    } finally {
      close();
    }
  }

  /** Returns whether a PE's previous incarnation is fenced here, and no thread still uses it. */
  private boolean isOutOfUse(int other) {
    Incarnation last = membership.of(other);
    return last.hasFailed()
        && tables.fencing.isFencedAt(tables.me, other, last.incarnation())
        && !membership.isPinned(other)
        && !tables.teams.areBusyWith(other);
  }

  private void admit(int other, RejoinInfo theirs) {
    int incarnation = Integer.parseInt(theirs.shared().get(RejoinInfo.INCARNATION));
    if (membership.of(other).hasEnded(incarnation)) {
      return;
    }
    mapHeap(other, incarnation, theirs.heap());
    RouteEpoch epoch = transports.connectRejoined(other, theirs.transports());
    tables.channel.forget(other);
    tables.departures.forget(other);
    tables.teams.releaseTeamsOf(other);
    tables.fencing.beforeRejoin(other);
    if (!updater.admit(other, incarnation, regions.mapping(other), epoch)) {
      epoch.discard();
    }
  }
}
