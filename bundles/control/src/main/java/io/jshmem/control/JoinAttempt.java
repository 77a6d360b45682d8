package io.jshmem.control;

import io.jshmem.StartupException;
import io.jshmem.spi.Consensus;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;

/**
 * One attempt of a PE to rejoin a running job. Its futures complete on the control thread, and its
 * public methods are thread-safe. An attempt that fails cannot be used again.
 */
public final class JoinAttempt {
  /** Ends an attempt because the job has changed meanwhile, or is over. A new one may succeed. */
  public static final class AbortedException extends RuntimeException {
    public AbortedException() {
      super("the attempt to rejoin was aborted", null, false, false);
    }
  }

  /**
   * The job as the PE finds it. If that changes before the PE is admitted, the attempt is aborted.
   *
   * @param members includes the PE's previous incarnation, which has failed
   * @param reports each member's report, by PE
   */
  public record JoinResponse(
      MemberId id,
      List<Member> members,
      Map<String, String> settings,
      SortedMap<Integer, Map<String, String>> reports) {}

  private static final int TICKS_PER_REQUEST = 2;

  private final JobState state;
  private final Consensus consensus;
  private final CompletableFuture<JoinResponse> response = new CompletableFuture<>();
  private final CompletableFuture<MemberId> admission = new CompletableFuture<>();
  private volatile Command.Join request;
  private volatile boolean isTaken;
  private volatile boolean hasContact;
  private volatile boolean isRestoring;
  private long ticks;

  JoinAttempt(JobState state, Consensus consensus, int pe, String attemptId, String host) {
    this.state = state;
    this.consensus = consensus;
    this.request = new Command.Join(pe, attemptId, host, consensus.address(), Map.of());
  }

  public CompletableFuture<JoinResponse> response() {
    return response;
  }

  /**
   * Asks to be admitted. The report has what the members need to connect to this PE, and must not
   * be empty.
   */
  public void caughtUp(Map<String, String> report) {
    Command.Join last = request;
    request = new Command.Join(last.pe(), last.attemptId(), last.host(), last.address(), report);
  }

  /** Completes once every member has connected to this PE. */
  public CompletableFuture<MemberId> admission() {
    return admission;
  }

  /** Returns whether any member has answered. */
  public boolean hasContact() {
    return hasContact || isRestoring;
  }

  /** Returns whether the job still has a member with this PE's number. */
  public boolean isTaken() {
    return isTaken;
  }

  /** Catches up with the state, and returns this PE's id once it is a member. */
  Optional<MemberId> follow() {
    hasContact = true;
    MemberTable members = state.memberTable();
    if (request.pe() >= members.all().size()) {
      fail(new StartupException("the running job has only " + members.all().size() + " PEs"));
      return Optional.empty();
    }
    Member present = members.get(request.pe());
    Optional<Round> round = state.round().filter(open -> open.isAttempt(request.attemptId()));
    boolean isMine = present.address().equals(request.address());
    isTaken = !isMine && !present.hasFailed();
    if (isMine && present.hasFailed()) {
      fail(new StartupException("PE " + present.pe() + " " + present.cause()));
    } else if (isMine && round.isEmpty()) {
      admission.complete(present.id());
    } else if (round.isPresent() && round.get().stage() == Round.Stage.CATCH_UP) {
      response.complete(
          new JoinResponse(
              members.nextId(request.pe()),
              members.all(),
              state.settings(),
              round.get().reports()));
    } else if (!isMine && (response.isDone() || state.hasExpired(request))) {
      fail(new AbortedException());
    }
    return isMine ? Optional.of(present.id()) : Optional.empty();
  }

  void tick() {
    isRestoring = consensus.isRestoring();
    if (consensus.areContactsDead()) {
      fail(new AbortedException());
    } else if (!admission.isDone() && hasContact && ticks++ % TICKS_PER_REQUEST == 0) {
      consensus.propose(LogEntry.unnumbered(MemberId.NOBODY, request).encode());
    }
  }

  /** Ends the attempt, and tells the members so that they need not wait for their time-out. */
  void withdraw() {
    if (!admission.isDone()) {
      fail(new AbortedException());
      consensus.propose(
          LogEntry.unnumbered(MemberId.NOBODY, new Command.Withdraw(request.attemptId())).encode());
    }
  }

  private void fail(RuntimeException cause) {
    response.completeExceptionally(cause);
    admission.completeExceptionally(cause);
  }
}
