package io.jshmem.names;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a PE's journal and what its program sees in step with the table. For the control thread.
 */
final class Applier {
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
  Applier(NameTable table, NameEffects effects, long version) {
    this.table = table;
    this.effects = effects;
    this.applied = version;
  }

  boolean hasApplied(long version) {
    return applied >= version;
  }

  /** Returns how many attempts have failed, by which a waiter can tell a new failure. */
  long failures() {
    return failures;
  }

  Outcome lastOutcome() {
    return last;
  }

  /** A lock's move does not wait for the journal. */
  void showHomes() {
    if (moves != table.entries.homes.moves()) {
      moves = table.entries.homes.moves();
      table.homes().forEach(effects::setHome);
    }
  }

  void follow(long now) {
    showHomes();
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
