package io.jshmem.runtime.lock;

import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.spi.LockSite;
import io.jshmem.spi.Wait;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * Where one lock lives. Before the component's bytes, each PE records what it is doing with the
 * lock, so that a waiter can say who holds it, and can tell when it waits for a PE that is gone.
 */
public record Site(LocalPe pe, String title, long blockOffset, int home) implements LockSite {
  /** The bytes before the component's. */
  public static final long OWN_BYTES = LocalPe.HOT_ALIGNMENT;

  static final long AWAY = 0;
  static final long WAITING = 1;
  static final long HOLDING = 2;

  @Override
  public long offset() {
    return blockOffset + OWN_BYTES;
  }

  @Override
  public Wait waitFor(BooleanSupplier condition) {
    return new Wait() {
      @Override
      public boolean isOver() {
        return condition.getAsBoolean();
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
        // Asked twice, as a PE may release the lock and leave in between.
        OptionalInt gone =
            pes()
                .filter(other -> intent(other) != AWAY && pe.isGone(other) && intent(other) != AWAY)
                .findFirst();
        if (gone.isPresent()) {
          throw pe.gone(gone.getAsInt(), describe());
        }
      }
    };
  }

  @Override
  public String toString() {
    return title;
  }

  private IntStream pes() {
    return IntStream.range(0, pe.job().size());
  }

  private long intent(int other) {
    return pe.window(other).load(blockOffset);
  }
}
