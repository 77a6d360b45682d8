package io.jshmem.runtime.job;

import io.jshmem.Membership;
import io.jshmem.MembershipListener;
import io.jshmem.Team;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.Members;
import io.jshmem.runtime.team.Teams;
import java.util.SortedSet;

/** The members as the program sees them. They can be read after the PE is out of the job. */
record JobMembership(LocalPe pe, Members world, Teams teams) implements Membership {
  @Override
  public SortedSet<Integer> failed() {
    return pe.updater().failed();
  }

  @Override
  public int incarnation(int other) {
    return pe.members().of(world.worldPe(other)).incarnation();
  }

  @Override
  public boolean hasMajority() {
    return pe.updater().isInMajority();
  }

  @Override
  public Team livingTeam() {
    pe.requireOpen();
    return teams.living();
  }

  @Override
  public void addListener(MembershipListener listener) {
    pe.updater().listeners().add(listener);
  }

  @Override
  public void removeListener(MembershipListener listener) {
    pe.updater().listeners().remove(listener);
  }

  @Override
  public String toString() {
    return "the membership of PE " + pe.job().pe();
  }
}
