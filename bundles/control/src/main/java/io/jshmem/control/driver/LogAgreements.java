package io.jshmem.control.driver;

import io.jshmem.control.Command;
import io.jshmem.control.Decision;
import io.jshmem.control.MemberId;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.team.TeamAgreements;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Wait;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a team's members agree through the job's log, so that all survivors get the same decision.
 */
public final class LogAgreements implements TeamAgreements {
  private static final String LIVING = "the living";

  private final LocalPe pe;
  private final MembershipView membership;
  private final JobLog log;

  /**
   * The reply to a vote whose caller gave up for lack of a majority. The others may still count
   * that vote and wait in their new team, so the next call waits for this reply and does not vote
   * again.
   */
  private volatile @Nullable CompletableFuture<byte[]> livingReply;

  public LogAgreements(LocalPe pe, MembershipView membership, JobLog log) {
    this.pe = pe;
    this.membership = membership;
    this.log = log;
  }

  @Override
  public boolean haveAllArrived(VotingTeam team) {
    pe.requireOpen();
    // Vote even without a majority: that may be back soon, and the others would then wait for ever.
    Command.Vote vote =
        new Command.Vote(
            team.id(),
            team.voters().stream()
                .map(voter -> new MemberId(voter.pe(), voter.incarnation()))
                .toList(),
            "");
    return await(
            log.proposer().request(vote),
            // Give up only once this PE has lost a voter, because then the team is broken whatever
            // is decided.
            () -> vote.voters().stream().anyMatch(id -> membership.hasFailed(id.pe())),
            () -> "the members of " + team.name() + " to agree")
        .isComplete();
  }

  @Override
  public List<Vote> collectVotes(Supplier<String> value) {
    pe.requireOpen();
    membership.requireMajority();
    CompletableFuture<byte[]> reply = livingReply;
    if (reply == null) {
      reply = log.proposer().request(new Command.Vote(LIVING, List.of(), value.get()));
      livingReply = reply;
    }
    Decision decision =
        await(reply, membership::hasDisconnected, () -> "every living PE to call livingTeam()");
    livingReply = null;
    return decision.votes().stream()
        .map(
            vote ->
                new Vote(new Voter(vote.voter().pe(), vote.voter().incarnation()), vote.value()))
        .toList();
  }

  private Decision await(
      CompletableFuture<byte[]> reply, BooleanSupplier mayGiveUp, Supplier<String> what) {
    pe.waits()
        .await(
            new Wait() {
              @Override
              public boolean isOver() {
                return reply.isDone();
              }

              @Override
              public String describe() {
                return what.get();
              }

              @Override
              public void check() {
                if (mayGiveUp.getAsBoolean()) {
                  membership.requireMajority();
                }
              }
            },
            Deadline.NEVER);
    if (reply.state() == Future.State.FAILED) {
      membership.requireMember();
      throw (RuntimeException) reply.exceptionNow();
    }
    return Decision.decode(reply.resultNow());
  }
}
