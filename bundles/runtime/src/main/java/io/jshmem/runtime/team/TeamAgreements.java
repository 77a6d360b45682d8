package io.jshmem.runtime.team;

import java.util.List;
import java.util.function.Supplier;

/** Agreements among PEs, any of which may fail meanwhile. Thread-safe; the calls block. */
public interface TeamAgreements {
  /** One incarnation of a PE. */
  record Voter(int pe, int incarnation) {}

  /** A PE's contribution to an agreement. */
  record Vote(Voter voter, String value) {}

  /** A team, as far as an agreement needs to know it. */
  interface VotingTeam {
    /** Returns a text that is the same on all members, and differs from that of any other team. */
    String id();

    List<Voter> voters();

    String name();
  }

  /**
   * Returns whether all members of a team have made this call. All survivors get the same answer.
   */
  boolean haveAllArrived(VotingTeam team);

  /**
   * Returns the votes of all PEs that have neither failed nor left, in PE order. The supplier is
   * called only if this PE casts a vote. For one thread at a time.
   */
  List<Vote> collectVotes(Supplier<String> value);

  /** Returns the agreements for a job that any death aborts, where a collective is enough. */
  default TeamAgreements withoutFailures() {
    return new TeamAgreements() {
      @Override
      public boolean haveAllArrived(VotingTeam team) {
        return true;
      }

      @Override
      public List<Vote> collectVotes(Supplier<String> value) {
        return TeamAgreements.this.collectVotes(value);
      }
    };
  }
}
