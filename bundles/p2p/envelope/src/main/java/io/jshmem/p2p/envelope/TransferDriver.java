package io.jshmem.p2p.envelope;

import io.jshmem.spi.Deadline;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Waits;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** What a request needs of its engine in order to be waited for. Thread-safe. */
interface TransferDriver {
  Waits waits();

  /** Returns the lock under which the engine finishes its requests. */
  EngineLock engineLock();

  /** Advances the engine once, and now and then fails the requests whose peers are gone. */
  void poll();

  /** Fails the requests whose buffers have been closed. */
  void failLostBuffers();

  /** Waits for a condition that the engine's own progress brings about. */
  default boolean await(
      BooleanSupplier condition, Supplier<String> description, Deadline deadline) {
    Wait wait =
        new Wait() {
          @Override
          public boolean isOver() {
            return condition.getAsBoolean();
          }

          @Override
          public String describe() {
            return description.get();
          }

          @Override
          public void check() {
            poll();
          }
        };
    return waits().await(wait, deadline);
  }
}
