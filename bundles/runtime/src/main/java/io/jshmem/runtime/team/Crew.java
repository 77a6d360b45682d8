package io.jshmem.runtime.team;

import io.jshmem.PeerFailedException;
import io.jshmem.ShmemException;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.Members;
import io.jshmem.spi.Collectives;
import io.jshmem.spi.Group;
import io.jshmem.spi.ScollComponent;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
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
  private final long[] offsets;
  private final int[] contexts;
  private final Collectives collectives;
  private final AtomicInteger state = new AtomicInteger(IDLE);
  private volatile @Nullable PeerFailedException breakage;

  Crew(LocalPe pe, ScollComponent component, Members members, long[] offsets, int[] contexts) {
    this.pe = pe;
    this.members = members;
    this.rank = members.memberOf(pe.job().pe()).orElseThrow();
    this.offsets = offsets;
    this.contexts = contexts;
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

  /** Returns the lowest member on which something failed, if any; a stage of a call. */
  public OptionalInt firstFailing(Collectives lent, long result, boolean failed) {
    long first =
        lent.combine(Call.SETTLE.plain(), result, failed ? rank : Long.MAX_VALUE, Math::min);
    return first == Long.MAX_VALUE ? OptionalInt.empty() : OptionalInt.of((int) first);
  }

  void markDestroyed() {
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
