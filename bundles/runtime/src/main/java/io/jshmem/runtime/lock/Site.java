package io.jshmem.runtime.lock;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.pe.Life;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.spi.Job;
import io.jshmem.spi.LockSite;
import io.jshmem.spi.Wait;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * Where one lock lives. Before the component's bytes, each PE records what it is doing with the
 * lock, so that a waiter can say who holds it, and can tell when it waits for a PE that is gone. In
 * a job that outlives failures a {@link Register} follows.
 *
 * @param isNamed whether a home that returns has the lock again
 */
public record Site(LocalPe pe, String title, long blockOffset, int home, boolean isNamed)
    implements LockSite {
  static final long AWAY = 0;
  static final long WAITING = 1;
  static final long HOLDING = 2;

  /**
   * On each PE: one more than the home's incarnation, while the PE is in line or holds the lock.
   */
  private static final long HOME_IN_USE = 8;

  /** On the home: how many fencing tokens were drawn. */
  private static final long TOKENS = 16;

  private static final long REGISTER = LocalPe.HOT_ALIGNMENT;

  /** Returns the bytes before the component's. */
  public static long ownBytes(Job job) {
    return REGISTER + (job.outlivesFailures() ? Register.bytes(job.size()) : 0);
  }

  @Override
  public long offset() {
    return blockOffset + ownBytes(pe.job());
  }

  @Override
  public Wait waitFor(BooleanSupplier condition) {
    return waitFor(condition, () -> {});
  }

  Wait waitFor(BooleanSupplier condition, Runnable furtherCheck) {
    return new Wait() {
      @Override
      public boolean isOver() {
        return condition.getAsBoolean();
      }

      @Override
      public boolean mayBlock() {
        return pe.routes().mayBlock();
      }

      @Override
      public String describe() {
        return Site.this
            + pes()
                .filter(other -> intent(other) == HOLDING)
                .mapToObj(holder -> ", which PE " + holder + " holds")
                .findFirst()
                .orElse("");
      }

      @Override
      public void check() {
        requireHome(pe.roll().of(home));
        // Asked after it is known to be gone, as a PE may release the lock and then leave.
        OptionalInt gone =
            pes().filter(other -> pe.isGone(other) && intent(other) != AWAY).findFirst();
        if (gone.isPresent()) {
          throw pe.gone(gone.getAsInt(), describe());
        }
        furtherCheck.run();
      }
    };
  }

  /** Returns a life of the home, if that has the lock. */
  Life requireHome(Life life) {
    if (life.hasFailed()) {
      pe.fates().requireMember();
      throw new PeerFailedException(
          home, "PE " + home + " has failed, and is the home of " + title);
    }
    if (!isNamed) {
      pe.roll().requireFounder(home, title);
    }
    return life;
  }

  /**
   * For the holder. Tokens are drawn far less often than the clock ticks, so those of a later home
   * are all higher.
   */
  long drawToken() {
    try {
      return requireHome(pe.roll().engage(home)).birth()
          + pe.window(home).fetchAdd(blockOffset + TOKENS, 1)
          + 1;
    } finally {
      pe.roll().disengage(home);
    }
  }

  long homeInUse() {
    return blockOffset + HOME_IN_USE;
  }

  Register register() {
    return new Register(pe, home, blockOffset + REGISTER);
  }

  @Override
  public String toString() {
    return title;
  }

  private IntStream pes() {
    return pe.roll().pes().filter(other -> isNamed || pe.roll().of(other).incarnation() == 0);
  }

  private long intent(int other) {
    try {
      return pe.window(other).load(blockOffset);
    } catch (PeerFailedException e) {
      if (!pe.job().outlivesFailures()) {
        throw e;
      }
      return AWAY; // What it was doing is in the register.
    }
  }
}
