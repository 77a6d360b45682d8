package io.jshmem.runtime.team;

import io.jshmem.PeerFailedException;
import io.jshmem.ShmemException;
import io.jshmem.control.Command;
import io.jshmem.control.MemberId;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.Members;
import io.jshmem.spi.Collectives;
import io.jshmem.spi.Group;
import io.jshmem.spi.ScollComponent;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One team's members and collectives, which it lends to one thread at a time. */
public final class Crew implements Group {
  private static final int IDLE = 0;
  private static final int BUSY = 1;
  private static final int DESTROYED = 2;
  private static final int BROKEN = 3;

  private final LocalPe pe;
  private final Members members;
  private final int rank;
  private final Agreements agreements;
  private final int[] incarnations;
  private final long[] offsets;
  private final int[] contexts;
  private final Collectives collectives;
  private final AtomicInteger state = new AtomicInteger(IDLE);
  private volatile @Nullable PeerFailedException breakage;

  Crew(
      LocalPe pe,
      ScollComponent component,
      Agreements agreements,
      Members members,
      List<Berth> berths) {
    this.agreements = agreements;
    this.incarnations = berths.stream().mapToInt(Berth::incarnation).toArray();
    this.pe = pe;
    this.members = members;
    this.rank = members.memberOf(pe.job().pe()).orElseThrow();
    this.offsets = berths.stream().mapToLong(Berth::offset).toArray();
    this.contexts = berths.stream().mapToInt(Berth::context).toArray();
    this.collectives = component.open(this);
  }

  public Members members() {
    return members;
  }

  /** Starts a collective call. Follow it with {@link #end} or {@link #fail}. */
  Collectives begin() {
    pe.requireOpen();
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

  void end() {
    state.setRelease(IDLE);
  }

  /** Ends a call that threw. If a member is gone, the others may be at different steps for good. */
  void fail(Throwable cause) {
    if (cause instanceof PeerFailedException gone) {
      breakage = gone;
      state.set(BROKEN);
    } else {
      end();
    }
  }

  /** Runs the stages of one collective call. */
  public <T> T call(Function<Collectives, T> stages) {
    Collectives lent = begin();
    try {
      T result = stages.apply(lent);
      end();
      return result;
    } catch (RuntimeException | Error e) {
      fail(e);
      throw e;
    }
  }

  /** The form of {@link #call} for one word, which allocates nothing. */
  long combine(long call, long value, LongBinaryOperator operation) {
    Collectives lent = begin();
    try {
      long result = lent.combine(call, 0, value, operation);
      end();
      return result;
    } catch (RuntimeException | Error e) {
      fail(e);
      throw e;
    }
  }

  /**
   * Meets the other members in place of a call whose arguments are bad here, and returns the fault
   * to throw.
   */
  public RuntimeException refuse(RuntimeException fault) {
    try {
      combine(Call.REFUSED.plain(), 0, Long::sum);
    } catch (ShmemException mismatch) {
      fault.addSuppressed(mismatch);
    }
    return fault;
  }

  @Override
  public void requireIntact() {
    if (pe.members().changes() > 0) {
      for (int member = 0; member < size(); member++) {
        requireLiving(member);
      }
    }
  }

  /** Throws if a member has failed since this team was formed. */
  void requireLiving(int member) {
    if (hasLost(member)) {
      pe.updater().requireMember();
      throw new PeerFailedException(
          worldPe(member),
          "PE "
              + worldPe(member)
              + " has failed, and "
              + members
              + " has lost it; form a new team with membership().livingTeam()");
    }
  }

  boolean hasLost(int member) {
    return !pe.members().of(worldPe(member)).isLiving(incarnations[member]);
  }

  boolean isBusy() {
    return state.get() == BUSY;
  }

  /**
   * Makes the last stage of a call succeed on all members that survive or on none, which a
   * collective cannot: a member may die having told some.
   */
  void agree() {
    if (!agreements.ofAll(this::vote, members)) {
      requireIntact();
      throw pe.gone(
          IntStream.range(0, size())
              .map(this::worldPe)
              .filter(pe::isGone)
              .findFirst()
              .orElse(worldPe(0)),
          "a collective on " + members);
    }
  }

  private Command.Vote vote() {
    return new Command.Vote(
        worldPe(0) + ":" + incarnations[0] + ":" + contexts[0],
        IntStream.range(0, size())
            .mapToObj(member -> new MemberId(worldPe(member), incarnations[member]))
            .toList(),
        "");
  }

  /**
   * Returns the lowest member on which something failed, if any; a stage of a call, on which the
   * survivors agree.
   */
  public OptionalInt firstFailing(Collectives lent, long result, boolean failed) {
    long first =
        lent.combine(Call.SETTLE.plain(), result, failed ? rank : Long.MAX_VALUE, Math::min);
    agree();
    return first == Long.MAX_VALUE ? OptionalInt.empty() : OptionalInt.of((int) first);
  }

  void markDestroyed() {
    breakage = null;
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
  public long offset(int member) {
    return offsets[member];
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
    return Call.title(call) + " on " + members;
  }

  @Override
  public ShmemException mismatch(
      int member, long call, long count, int other, long otherCall, long otherCount) {
    return new ShmemException(
        Call.mismatch(
            worldPe(member), call, count, worldPe(other), otherCall, otherCount, members));
  }

  private RuntimeException unusable() {
    PeerFailedException gone = breakage;
    if (gone != null) {
      return new PeerFailedException(
          gone.pe(), "an earlier collective on " + members + " failed: " + gone.getMessage());
    }
    return new IllegalStateException(
        state.get() == DESTROYED
            ? members + " was destroyed"
            : "another thread of PE "
                + pe.job().pe()
                + " is in a collective on "
                + members
                + "; give each thread a team of its own, or let them take turns");
  }
}
