package io.jshmem.job;

import io.jshmem.Membership;
import io.jshmem.MembershipListener;
import io.jshmem.Team;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipUpdater;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.team.TeamMembers;
import io.jshmem.runtime.team.Teams;
import java.util.Collections;
import java.util.SortedSet;
import java.util.TreeSet;

/** The members as the program sees them. They can be read after the PE is out of the job. */
record JobMembership(
    LocalPe pe,
    MembershipView membership,
    MembershipUpdater updater,
    TeamMembers world,
    Teams teams)
    implements Membership {
  @Override
  public boolean isOpen() {
    return pe.job().isOpen();
  }

  @Override
  public SortedSet<Integer> members() {
    SortedSet<Integer> members = new TreeSet<>(membership.pes().boxed().toList());
    members.removeAll(failed());
    return Collections.unmodifiableSortedSet(members);
  }

  @Override
  public SortedSet<Integer> failed() {
    return updater.failed();
  }

  @Override
  public int incarnation(int other) {
    return membership.of(world.worldPe(other)).incarnation();
  }

  @Override
  public boolean hasMajority() {
    return updater.isInMajority();
  }

  @Override
  public Team livingTeam() {
    pe.requireOpen();
    return teams.living();
  }

  @Override
  public void addListener(MembershipListener listener) {
    updater.listeners().add(listener);
  }

  @Override
  public void removeListener(MembershipListener listener) {
    updater.listeners().remove(listener);
  }

  @Override
  public String toString() {
    return "the membership of PE " + pe.job().pe();
  }
}
