package io.jshmem.runtime.team;

import java.util.List;
import java.util.function.Supplier;

/** Lets some PEs agree although any of them may fail meanwhile. Thread-safe; the calls block. */
public interface TeamAgreements {
  /** One incarnation of a PE. */
  record Voter(int pe, int incarnation) {}

  /** What a PE has said in an agreement. */
  record Vote(Voter voter, String value) {}

  /** A team, as far as an agreement needs to know it. */
  interface Electorate {
    /** Returns a text that is the same on all members, and differs from that of any other team. */
    String id();

    List<Voter> voters();

    String name();
  }

  /**
   * Returns whether all members of a team have made this call. Those that survive get one answer.
   */
  boolean ofAll(Electorate team);

  /**
   * Returns the votes of all PEs that have neither failed nor left, in their order. The value is
   * asked for only if a vote is cast. For one thread at a time.
   */
  List<Vote> ofTheLiving(Supplier<String> value);

  /** Returns those of a job that any death aborts, in which a collective is agreement enough. */
  default TeamAgreements withoutFailures() {
    return new TeamAgreements() {
      @Override
      public boolean ofAll(Electorate team) {
        return true;
      }

      @Override
      public List<Vote> ofTheLiving(Supplier<String> value) {
        return TeamAgreements.this.ofTheLiving(value);
      }
    };
  }
}
