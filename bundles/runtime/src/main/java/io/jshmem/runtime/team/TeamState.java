package io.jshmem.runtime.team;

import io.jshmem.PeerFailedException;
import io.jshmem.ShmemException;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.spi.Collectives;
import io.jshmem.spi.Group;
import io.jshmem.spi.ScollComponent;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One team's members and collectives. Only one thread at a time may be in a collective. */
public final class TeamState implements Group, TeamAgreements.VotingTeam {
  private static final int IDLE = 0;
  private static final int BUSY = 1;
  private static final int DESTROYED = 2;
  private static final int BROKEN = 3;

  final CollectiveQueue started;

  private final LocalPe pe;
  private final MembershipView membership;
  private final TeamMembers members;
  private final int rank;
  private final TeamAgreements agreements;
  private final int[] incarnations;
  private final int[] hosts;
  private final long[] offsets;
  private final long spareBytes;
  private final int[] contexts;
  private final Collectives collectives;
  private final AtomicInteger state = new AtomicInteger(IDLE);
  private volatile @Nullable PeerFailedException brokenBy;

  TeamState(
      LocalPe pe,
      MembershipView membership,
      ScollComponent component,
      TeamAgreements agreements,
      TeamMembers members,
      List<TeamSlot> slots) {
    this.agreements = agreements;
    this.incarnations = slots.stream().mapToInt(TeamSlot::incarnation).toArray();
    this.hosts = slots.stream().mapToInt(TeamSlot::host).toArray();
    this.pe = pe;
    this.membership = membership;
    this.members = members;
    this.started = new CollectiveQueue(pe, members.toString());
    this.rank = members.memberOf(pe.job().pe()).orElseThrow();
    this.offsets = slots.stream().mapToLong(TeamSlot::offset).toArray();
    this.contexts = slots.stream().mapToInt(TeamSlot::context).toArray();
    this.spareBytes = slots.getFirst().spareBytes();
    this.collectives = component.open(this);
  }

  public TeamMembers members() {
    return members;
  }

  /** Starts a collective call. Follow it with {@link #end} or {@link #fail}. */
  private Collectives begin() {
    pe.requireOpen();
    started.awaitTurn();
    if (!state.compareAndSet(IDLE, BUSY)) {
      throw unusable();
    }
    try {
      requireIntact();
    } catch (PeerFailedException e) {
      fail(e);
      throw e;
    }
    return collectives;
  }

  private void end() {
    state.setRelease(IDLE);
  }

  /** Ends a call that threw. A lost member breaks the team, as the others may be out of step. */
  private void fail(Throwable cause) {
    if (cause instanceof PeerFailedException gone) {
      brokenBy = gone;
      state.set(BROKEN);
    } else {
      end();
    }
  }

  /** Runs the stages of one collective call. */
  public <T> T call(Function<Collectives, T> stages) {
    Collectives collectives = begin();
    try {
      T result = stages.apply(collectives);
      end();
      return result;
    } catch (RuntimeException | Error e) {
      fail(e);
      throw e;
    }
  }

  void run(Consumer<Collectives> stages) {
    call(
        collectives -> {
          stages.accept(collectives);
          return true;
        });
  }

  /**
   * Runs what precedes a stage. If that fails, the other members get an error too and do not hang.
   */
  <T> T checked(Supplier<T> preparation) {
    try {
      return preparation.get();
    } catch (RuntimeException | Error e) {
      refuse(e);
      throw e;
    }
  }

  /** The form of {@link #call} for one word, which allocates nothing. */
  long combine(long call, long value, LongBinaryOperator operation) {
    Collectives collectives = begin();
    try {
      long result = collectives.combine(call, 0, value, operation);
      end();
      return result;
    } catch (RuntimeException | Error e) {
      fail(e);
      throw e;
    }
  }

  /** Joins the other members' collective in place of a call that failed, so that they fail too. */
  void refuse(Throwable fault) {
    try {
      combine(CollectiveCall.REFUSED.plain(), 0, Long::sum);
    } catch (ShmemException mismatch) {
      fault.addSuppressed(mismatch);
    }
  }

  @Override
  public void requireIntact() {
    if (membership.changes() > 0) {
      for (int member = 0; member < size(); member++) {
        requireLiving(member);
      }
    }
  }

  /** Throws if a member has failed since this team was formed. */
  void requireLiving(int member) {
    if (hasLost(member)) {
      membership.requireMember();
      String cause =
          pe.job().isOpen()
              ? "PE %s has come or gone since %s was formed"
              : "PE %s has failed, and %s has lost it";
      throw new PeerFailedException(
          worldPe(member),
          cause.formatted(worldPe(member), members)
              + "; form a new team with membership().livingTeam()");
    }
  }

  boolean hasLost(int member) {
    return !membership.of(worldPe(member)).isLiving(incarnations[member]);
  }

  /** Throws if the team has no such member. */
  boolean isRoot(int root) {
    return worldPe(root) == worldPe(rank);
  }

  boolean isBusy() {
    return state.get() == BUSY;
  }

  /**
   * Makes the last stage of a call succeed on all surviving members or on none. A collective cannot
   * do that, as a member may die after it has told only some.
   */
  void agree() {
    if (!agreements.haveAllArrived(this)) {
      requireIntact();
      IntStream gone = IntStream.range(0, size()).map(this::worldPe).filter(pe::isGone);
      throw pe.gone(gone.findFirst().orElse(worldPe(0)), "a collective on " + members);
    }
  }

  @Override
  public String id() {
    return worldPe(0) + ":" + incarnations[0] + ":" + contexts[0];
  }

  @Override
  public List<TeamAgreements.Voter> voters() {
    return IntStream.range(0, size())
        .mapToObj(member -> new TeamAgreements.Voter(worldPe(member), incarnations[member]))
        .toList();
  }

  /**
   * Returns the lowest member on which a step failed, if any. All survivors get the same answer.
   */
  public OptionalInt firstFailing(Collectives collectives, long result, boolean failed) {
    long first =
        collectives.combine(
            CollectiveCall.CONFIRM.plain(), result, failed ? rank : Long.MAX_VALUE, Math::min);
    agree();
    return first == Long.MAX_VALUE ? OptionalInt.empty() : OptionalInt.of((int) first);
  }

  void markDestroyed() {
    brokenBy = null;
    state.set(DESTROYED);
  }

  public void requireAlive() {
    pe.requireOpen();
    if (state.get() == DESTROYED) {
      throw unusable();
    }
  }

  @Override
  public LocalPe pe() {
    return pe;
  }

  @Override
  public int size() {
    return members.size();
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int worldPe(int member) {
    return members.worldPe(member);
  }

  @Override
  public int host(int member) {
    return hosts[member];
  }

  @Override
  public long offset(int member) {
    return offsets[member];
  }

  @Override
  public long spareBytes() {
    return spareBytes;
  }

  int incarnation(int member) {
    return incarnations[member];
  }

  @Override
  public int context(int member) {
    return contexts[member];
  }

  @Override
  public String name() {
    return members.toString();
  }

  @Override
  public String describe(long call) {
    return CollectiveCall.label(call) + " on " + members;
  }

  @Override
  public ShmemException mismatch(
      int member, long call, long count, int other, long otherCall, long otherCount) {
    String text =
        CollectiveCall.mismatch(
            worldPe(member), call, count, worldPe(other), otherCall, otherCount, members);
    long refused = CollectiveCall.REFUSED.plain();
    if (call != refused && otherCall != refused) {
      return new ShmemException(text);
    }
    // With such a cause, a launcher shows that PE's own error in place of this one.
    int pe = worldPe(call == refused ? member : other);
    return new ShmemException(
        text, new PeerFailedException(pe, "PE " + pe + " has thrown what was wrong with them"));
  }

  private RuntimeException unusable() {
    PeerFailedException gone = brokenBy;
    if (gone != null) {
      return new PeerFailedException(
          gone.pe(), "an earlier collective on " + members + " failed: " + gone.getMessage());
    }
    return new IllegalStateException(
        state.get() == DESTROYED
            ? members + " was destroyed"
            : "another thread of PE %s is in a collective on %s; give each thread a team of its own, or let them take turns"
                .formatted(pe.job().pe(), members));
  }
}
