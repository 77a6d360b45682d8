package io.jshmem.runtime.control;

import io.jshmem.control.Command;
import io.jshmem.control.Decision;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.team.Agreements;
import io.jshmem.spi.Patience;
import io.jshmem.spi.Wait;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/** Agreements through the job's log, on which all survivors get the same decision. */
public record LogAgreements(LocalPe pe, JobLog log) implements Agreements {
  private static final String LIVING = "the living";

  @Override
  public boolean ofAll(Supplier<Command.Vote> vote, Object team) {
    return decide(vote.get(), () -> "the members of " + team + " to agree").isComplete();
  }

  @Override
  public List<Decision.Ballot> ofTheLiving(String value) {
    return decide(
            new Command.Vote(LIVING, List.of(), value),
            () -> "every living PE to call livingTeam()")
        .votes();
  }

  private Decision decide(Command.Vote vote, Supplier<String> what) {
    pe.requireOpen();
    pe.updater().requireMajority();
    CompletableFuture<byte[]> reply = log.proposer().request(vote);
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
                // Only once a voter is lost here, as then the team is broken whatever is decided.
                if (vote.voters().isEmpty()
                    ? pe.updater().hasDisconnected()
                    : vote.voters().stream().anyMatch(id -> pe.members().hasFailed(id.pe()))) {
                  pe.updater().requireMajority();
                }
              }
            },
            Patience.ENDLESS);
    if (reply.state() == Future.State.FAILED) {
      pe.updater().requireMember();
      throw (RuntimeException) reply.exceptionNow();
    }
    return Decision.decode(reply.resultNow());
  }
}
