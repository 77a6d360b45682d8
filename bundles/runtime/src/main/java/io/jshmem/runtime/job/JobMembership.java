package io.jshmem.runtime.job;

import io.jshmem.Membership;
import io.jshmem.MembershipListener;
import io.jshmem.Team;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.Members;
import io.jshmem.runtime.team.Teams;
import java.util.SortedSet;

/** The roll as the program sees it. It can be read after the PE is out of the job. */
record JobMembership(LocalPe pe, Members world, Teams teams) implements Membership {
  @Override
  public SortedSet<Integer> failed() {
    return pe.fates().failed();
  }

  @Override
  public int incarnation(int other) {
    return pe.roll().of(world.worldPe(other)).incarnation();
  }

  @Override
  public Team livingTeam() {
    pe.requireOpen();
    return teams.living();
  }

  @Override
  public void addListener(MembershipListener listener) {
    pe.fates().audience().add(listener);
  }

  @Override
  public void removeListener(MembershipListener listener) {
    pe.fates().audience().remove(listener);
  }

  @Override
  public String toString() {
    return "the membership of PE " + pe.job().pe();
  }
}
