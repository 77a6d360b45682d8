package io.jshmem.control;

import org.jspecify.annotations.Nullable;

/**
 * Runs this member's steps of the open {@link Round}, and proposes a time-out for a step that takes
 * too long.
 */
final class Participant {
  private final JobState state;
  private final Effects effects;
  private final Proposer proposer;
  private final Timeouts timeouts;
  private final String address;
  private @Nullable Round round;
  private long stepTicks;
  private long joinRequests;
  private long joinerTicks;

  Participant(
      JobState state, Effects effects, Proposer proposer, Timeouts timeouts, String address) {
    this.state = state;
    this.effects = effects;
    this.proposer = proposer;
    this.timeouts = timeouts;
    this.address = address;
  }

  /** Catches up with the state. A step can only have been missed if its round has failed. */
  void follow() {
    Round open = state.round().orElse(null);
    if (round != null && (open == null || open.id() != round.id())) {
      finish();
    }
    if (open != null && (round == null || round.step() != open.step())) {
      round = open;
      stepTicks = 0;
      joinerTicks = 0;
      boolean isOwnJoin =
          open.subject() instanceof Command.Join join && join.address().equals(address);
      if (open.stage() != Round.Stage.CATCH_UP && !isOwnJoin) {
        effects.perform(open, proposer::submit);
      }
    }
  }

  void tick(boolean hasMajority) {
    if (round == null || !hasMajority) {
      return;
    }
    boolean isJoinerSilent =
        round.stage() == Round.Stage.CATCH_UP && joinRequests == state.joinRequests();
    joinRequests = state.joinRequests();
    joinerTicks = isJoinerSilent ? joinerTicks + 1 : 0;
    if (++stepTicks == timeouts.stepTicks() || joinerTicks == timeouts.joinerTicks()) {
      proposer.submit(new Command.StepTimedOut(round.step()));
    }
  }

  void finish() {
    if (round != null) {
      round = null;
      effects.finishRound();
    }
  }
}
