package io.jshmem.control;

import java.util.List;
import java.util.function.Consumer;

/**
 * The PE around a {@link ControlNode}: what it does when the state changes, and what it sees of its
 * peers. Called on the control thread, so nothing here may block.
 */
public interface Effects {
  /** What the data plane knows of its route to a peer. */
  enum Link {
    WORKING,
    /** Nothing has come back over it for the failure time-out. It may work again. */
    SILENT,
    /** It was given up, and never works again for these two incarnations. */
    DISCONNECTED
  }

  /** Stops using the members that have failed, which may include this one. */
  void onMembers(List<Member> members);

  /** Does a step of a round on another thread, after all earlier ones, and then reports. */
  void perform(Round round, Consumer<Command.StepDone> report);

  /** Ends the round whose steps were performed last. What was not committed is undone. */
  void finishRound();

  /** Learns that this PE has lost the majority, or has it again. */
  void onMajority(boolean hasMajority);

  /** Returns whether this PE can see on its own host that a member's process has ended. */
  boolean hasEnded(Member member);

  Link link(Member member);

  /**
   * Returns whether this PE has stopped using a member that has failed, and refuses its traffic.
   */
  boolean isFenced(Member member);

  /** Returns whether a member has said that it has closed, or is gone after that. */
  Member.Status departure(int pe);
}
