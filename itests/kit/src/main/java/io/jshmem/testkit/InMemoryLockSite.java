package io.jshmem.testkit;

import io.jshmem.spi.LockSite;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Wait;
import java.util.function.BooleanSupplier;

/** One PE's view of a lock. Its waits know nothing of deaths. */
record InMemoryLockSite(Pe pe, long offset, int home) implements LockSite {
  @Override
  public Wait waitFor(BooleanSupplier condition) {
    return new Wait() {
      @Override
      public boolean isOver() {
        return condition.getAsBoolean();
      }

      @Override
      public String describe() {
        return "a lock on PE " + home;
      }
    };
  }
}
