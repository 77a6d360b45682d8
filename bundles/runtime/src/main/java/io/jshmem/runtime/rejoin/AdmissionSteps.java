package io.jshmem.runtime.rejoin;

import io.jshmem.ShmemException;
import io.jshmem.control.Command;
import io.jshmem.control.Round;
import io.jshmem.runtime.control.RegionChannel;
import io.jshmem.runtime.failure.FencingTable;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.named.Persistence;
import io.jshmem.runtime.pe.Incarnation;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.route.Leg;
import io.jshmem.runtime.team.Teams;
import io.jshmem.runtime.transport.Transports;
import java.util.Map;
import java.util.function.Supplier;

/** A member's steps in the round that lets a PE rejoin. They may block. */
public record AdmissionSteps(
    LocalPe pe,
    RegionChannel channel,
    Regions regions,
    Persistence names,
    Transports transports,
    Teams teams,
    FencingTable fencing,
    Supplier<Map<String, String>> terms) {
  /** Does a step, and returns the report. */
  public Map<String, String> perform(Round round) {
    Command.Join join = (Command.Join) round.subject();
    if (round.stage() == Round.Stage.ADMIT) {
      admit(join.pe(), PeerInfo.of(join.report()));
      return Map.of();
    }
    // The round ends and is asked for again, as another may be needed first to replace a transport.
    if (!isOver(join.pe())) {
      throw new ShmemException("its last incarnation is still in use");
    }
    // What this PE has put for the broken teams must land before their room is used again.
    pe.routes().quietDistant();
    regions.invite(join.ticket(), pe.members()::hasFailed);
    return new PeerInfo(terms.get(), regions.card(), names.card(), transports.card()).report();
  }

  /**
   * Returns whether a PE's last incarnation can do nothing more here, and no thread still deals
   * with it.
   */
  private boolean isOver(int other) {
    Incarnation last = pe.members().of(other);
    return last.hasFailed()
        && fencing.holdAt(pe.job().pe(), other, last.incarnation())
        && !pe.members().isEngaged(other)
        && !teams.areBusyWith(other);
  }

  private void admit(int other, PeerInfo theirs) {
    int incarnation = Integer.parseInt(theirs.terms().get(PeerInfo.INCARNATION));
    if (pe.members().of(other).outlived(incarnation)) {
      return;
    }
    regions.admit(other, incarnation, theirs.heap());
    Leg leg = transports.welcome(other, theirs.transports());
    channel.forget(other);
    pe.presence().forgetDeparture(other);
    teams.releaseTeamsOf(other);
    pe.listeners().forEach(listener -> listener.beforeReturn(other));
    if (!pe.updater().admit(other, incarnation, regions.mapping(other), leg)) {
      leg.discard();
    }
  }
}
