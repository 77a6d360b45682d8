package io.jshmem.names;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Applies the table's changes to a PE's journal and then to its replica, and retries after a
 * failure. For the control thread.
 */
final class ChangeApplier {
  private static final long RETRY_NANOS = 100_000_000;

  private final NameTable table;
  private final NameEffects effects;
  private @Nullable CompletableFuture<Outcome> running;
  private Outcome last = Outcome.OK;
  private long applied;
  private long target;
  private long retryAt;
  private long failures;
  private long moves = -1;

  /** Takes the version that the PE has already. */
  ChangeApplier(NameTable table, NameEffects effects, long version) {
    this.table = table;
    this.effects = effects;
    this.applied = version;
  }

  boolean hasApplied(long version) {
    return applied >= version;
  }

  /** Returns how many attempts have failed, so that a waiter can detect a new failure. */
  long failures() {
    return failures;
  }

  Outcome lastOutcome() {
    return last;
  }

  /** Passes on the locks' homes if any has moved. This does not wait for the journal. */
  void publishHomes() {
    if (moves != table.entries.homes.moves()) {
      moves = table.entries.homes.moves();
      table.homes().forEach(effects::setHome);
    }
  }

  void follow(long now) {
    publishHomes();
    if (running != null && running.isDone()) {
      last = running.join();
      running = null;
      if (last.isFailure()) {
        failures++;
        retryAt = now + RETRY_NANOS;
      } else {
        applied = target;
      }
    }
    if (running == null && applied < table.version() && (!last.isFailure() || now - retryAt >= 0)) {
      target = table.version();
      table.homes().tailMap(applied + 1).forEach(effects::setHome);
      running = effects.apply(table.changesAfter(applied)).handle((_, e) -> Outcome.of(e));
      var _ = running.thenRun(effects::wake);
    }
  }
}
