package io.jshmem.control;

import java.util.List;
import java.util.function.Consumer;

/**
 * What a {@link ControlNode} needs from its PE: the reactions to changes of the state, and the PE's
 * observations of its peers. The control thread calls it, so nothing here may block.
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

  /**
   * Runs a step of a round on another thread, after all earlier steps, and then reports the result.
   */
  void perform(Round round, Consumer<Command.StepDone> report);

  /** Ends the round whose steps were performed last. What was not committed is undone. */
  void finishRound();

  /** Called when this PE loses the majority, and when it regains it. */
  void onMajority(boolean hasMajority);

  /** Returns whether this PE can see on its own host that a member's process has ended. */
  boolean hasEnded(Member member);

  Link link(Member member);

  /** Returns whether this PE has stopped using a failed member, and refuses its traffic. */
  boolean isFenced(Member member);

  /** Returns the status that a member's departure flags show: active, closed or gone. */
  Member.Status departure(MemberId member);
}
