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
  public static final class Dismissed extends RuntimeException {
    public Dismissed() {
      super("the attempt to rejoin was dismissed", null, false, false);
    }
  }

  /**
   * The job as the PE finds it. It stays so until the PE is in, or else the attempt is dismissed.
   *
   * @param members with the PE's last incarnation, which has failed
   * @param reports each member's, by its PE
   */
  public record Invitation(
      MemberId id,
      List<Member> members,
      Map<String, String> settings,
      SortedMap<Integer, Map<String, String>> reports) {}

  private static final int TICKS_PER_REQUEST = 2;

  private final JobState state;
  private final Consensus consensus;
  private final CompletableFuture<Invitation> invitation = new CompletableFuture<>();
  private final CompletableFuture<MemberId> admission = new CompletableFuture<>();
  private volatile Command.Join request;
  private volatile boolean isTaken;
  private volatile boolean hasContact;
  private long ticks;

  JoinAttempt(JobState state, Consensus consensus, int pe, String ticket, String host) {
    this.state = state;
    this.consensus = consensus;
    this.request = new Command.Join(pe, ticket, host, consensus.address(), Map.of());
  }

  public CompletableFuture<Invitation> invitation() {
    return invitation;
  }

  /** Asks to be admitted, with what the members need of this PE. That must not be empty. */
  public void caughtUp(Map<String, String> report) {
    Command.Join last = request;
    request = new Command.Join(last.pe(), last.ticket(), last.host(), last.address(), report);
  }

  /** Completes once every member has connected to this PE. */
  public CompletableFuture<MemberId> admission() {
    return admission;
  }

  /** Returns whether any member has answered. */
  public boolean hasContact() {
    return hasContact;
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
    Member seat = members.get(request.pe());
    Optional<Round> round = state.round().filter(open -> open.hasTicket(request.ticket()));
    boolean isMine = seat.address().equals(request.address());
    isTaken = !isMine && !seat.hasFailed();
    if (isMine && seat.hasFailed()) {
      fail(new StartupException("PE " + seat.pe() + " " + seat.cause()));
    } else if (isMine && round.isEmpty()) {
      admission.complete(seat.id());
    } else if (round.isPresent() && round.get().stage() == Round.Stage.CATCH_UP) {
      invitation.complete(
          new Invitation(
              members.nextId(request.pe()),
              members.all(),
              state.settings(),
              round.get().reports()));
    } else if (!isMine && (invitation.isDone() || state.hasExpired(request))) {
      fail(new Dismissed());
    }
    return isMine ? Optional.of(seat.id()) : Optional.empty();
  }

  void tick() {
    if (consensus.isDeserted()) {
      fail(new Dismissed());
    } else if (!admission.isDone() && hasContact && ticks++ % TICKS_PER_REQUEST == 0) {
      consensus.propose(LogEntry.unnumbered(MemberId.NOBODY, request).encode());
    }
  }

  /** Spares the members their time-out. */
  void withdraw() {
    if (!admission.isDone()) {
      fail(new Dismissed());
      consensus.propose(
          LogEntry.unnumbered(MemberId.NOBODY, new Command.Withdraw(request.ticket())).encode());
    }
  }

  private void fail(RuntimeException cause) {
    invitation.completeExceptionally(cause);
    admission.completeExceptionally(cause);
  }
}
