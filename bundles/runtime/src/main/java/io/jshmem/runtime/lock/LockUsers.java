package io.jshmem.runtime.lock;

import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.Dependency;
import io.jshmem.spi.Wait;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import java.util.function.IntToLongFunction;

/**
 * Who uses one lock. Each PE records its intent in its own memory, so that a waiter can name the
 * holder, and can tell when it waits for a PE that has left the job. Thread-safe.
 *
 * @param intents reads the intent of a PE
 */
record LockUsers(
    LocalPe pe, Routes routes, MembershipView membership, String label, IntToLongFunction intents) {
  static final long IDLE = 0;
  static final long WAITING = 1;
  static final long HOLDING = 2;

  /** Returns the lock's label and its holder. Asks every PE, so it may block. */
  String describe() {
    OptionalInt holder =
        membership.pes().filter(other -> intents.applyAsLong(other) == HOLDING).findFirst();
    return holder.isPresent() ? label + ", which PE " + holder.getAsInt() + " holds" : label;
  }

  /** Returns a wait that fails if a user has left the job, or if the further check throws. */
  Wait waitFor(BooleanSupplier condition, Runnable furtherCheck) {
    return new Wait() {
      @Override
      public boolean isForLock() {
        return true;
      }

      @Override
      public boolean isOver() {
        return condition.getAsBoolean();
      }

      @Override
      public boolean mayBlock() {
        return routes.mayBlock();
      }

      @Override
      public String describe() {
        return LockUsers.this.describe();
      }

      @Override
      public Dependency dependency() {
        return Dependency.holderOf(label);
      }

      @Override
      public void check() {
        furtherCheck.run();
        // Read the intent after the PE is known to be gone, as it may release and then leave.
        OptionalInt gone =
            membership
                .pes()
                .filter(other -> pe.isGone(other) && intents.applyAsLong(other) != IDLE)
                .findFirst();
        if (gone.isPresent()) {
          throw pe.gone(gone.getAsInt(), describe());
        }
      }
    };
  }
}
