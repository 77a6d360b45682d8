package io.jshmem.names;

import io.jshmem.control.JobState;
import io.jshmem.control.MemberId;
import io.jshmem.control.Proposer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Does one member's part in each {@link NameOperation}, and reports. For the control thread. */
final class NameParticipant {
  /** How long an operation waits for a member that it does not need. */
  private static final long GRACE_NANOS = 1_000_000_000;

  /**
   * If a proposer zeroes more slowly than this, the next creation of the same name overtakes it.
   */
  private static final long NANOS_PER_BYTE = 20;

  private static final long LONGEST_ZEROING_BYTES = 1L << 30;

  private static final CompletableFuture<?> NOTHING = CompletableFuture.completedFuture(null);

  /** What this member has done for one operation. */
  private static final class Progress {
    NameOperation.Stage begun = NameOperation.Stage.WAITING;
    CompletableFuture<?> work = NOTHING;
    long step = -1;
    long stepSince;
    long failuresBefore;
    boolean hasReportedOverdue;
  }

  private final NameTable table;
  private final MemberId self;
  private final Proposer proposer;
  private final NameEffects effects;
  private final ChangeApplier applier;
  private final Map<Long, Progress> progress = new HashMap<>();
  private CompletableFuture<?> resuming = NOTHING;

  NameParticipant(
      NameTable table,
      MemberId self,
      Proposer proposer,
      NameEffects effects,
      ChangeApplier applier) {
    this.table = table;
    this.self = self;
    this.proposer = proposer;
    this.effects = effects;
    this.applier = applier;
  }

  MemberId self() {
    return self;
  }

  void follow(JobState job, long now) {
    if (table.operations.isLagging(self.pe()) && resuming.isDone()) {
      // Submit, as a request would fail without a majority, while a submitted command is retried
      // until it is in the log. The read only shows when to check again.
      if (!resuming.isCompletedExceptionally()) {
        proposer.submit(new NameCommand.Resumed().toCommand());
      }
      resuming = proposer.request(new NameCommand.Read().toCommand());
    }
    if (!table.isWaiting() && progress.isEmpty()) {
      return;
    }
    Map<Long, NameOperation> open = table.operations.open();
    progress.keySet().retainAll(open.keySet());
    for (NameOperation operation : open.values()) {
      Progress own = progress.computeIfAbsent(operation.id, _ -> new Progress());
      if (own.step != operation.step) {
        own.step = operation.step;
        own.stepSince = now;
        own.failuresBefore = applier.failures();
        own.hasReportedOverdue = false;
      }
      work(operation, own, job);
      if (!own.hasReportedOverdue
          && now - own.stepSince > graceNanos(operation)
          && awaits(operation)) {
        own.hasReportedOverdue = true;
        proposer.submit(new NameCommand.Overdue(operation.id, operation.step).toCommand());
      }
    }
  }

  /**
   * Starts a stage's work only after the previous stage's has ended, so that no range is zeroed
   * after it was freed.
   */
  private void work(NameOperation operation, Progress own, JobState job) {
    // The proposer's report on its zeroing counts for a cancellation too.
    NameOperation.Stage stage =
        operation.stage == NameOperation.Stage.CANCELLED
            ? NameOperation.Stage.PREPARING
            : operation.stage;
    if (own.begun == stage
        || !own.work.isDone()
        || !operation.involves(self, table.versions.isStored())) {
      return;
    }
    CompletableFuture<Outcome> outcome;
    if (operation.stage == NameOperation.Stage.CANCELLED) {
      outcome = CompletableFuture.completedFuture(Outcome.OK);
    } else if (stage == NameOperation.Stage.FINISHING) {
      if (operation.hasRemoved() && !applier.hasApplied(operation.version)) {
        return;
      }
      outcome = finish(operation).handle((_, e) -> Outcome.of(e));
    } else if (applier.hasApplied(operation.version)) {
      outcome = prepare(operation, job).handle((_, e) -> Outcome.of(e));
    } else if (applier.failures() > own.failuresBefore && applier.lastOutcome().isFailure()) {
      outcome = CompletableFuture.completedFuture(applier.lastOutcome());
    } else {
      return;
    }
    long id = operation.id;
    own.begun = stage;
    own.work =
        outcome.thenAccept(
            result -> proposer.submit(new NameCommand.Report(id, stage, result).toCommand()));
  }

  private CompletableFuture<?> prepare(NameOperation operation, JobState job) {
    Entry entry = operation.entry;
    return switch (operation.kind) {
      case CREATE -> {
        List<Integer> pes = toZero(operation, job);
        yield tryJournal(entry)
            .thenCompose(
                _ -> (pes.isEmpty() ? NOTHING : effects.zero(entry, pes)).thenRun(() -> {}));
      }
      case REMOVE -> tryJournal(entry).thenCompose(_ -> effects.retire(entry).thenRun(() -> {}));
      case RESET -> table.isLost(entry.serial(), self.pe()) ? effects.reset(entry) : NOTHING;
      case FORCE -> effects.force();
      case FLUSH -> NOTHING;
    };
  }

  private CompletableFuture<?> finish(NameOperation operation) {
    Entry entry = operation.entry;
    return switch (operation.kind) {
      case CREATE -> effects.discard(entry);
      case REMOVE ->
          operation.hasRemoved()
              ? effects
                  .finishRemoval(entry, true)
                  .thenCompose(_ -> effects.discard(entry).thenRun(() -> {}))
              : effects.finishRemoval(entry, false);
      case FORCE -> effects.afterForce();
      case RESET, FLUSH -> NOTHING;
    };
  }

  private CompletableFuture<?> tryJournal(Entry entry) {
    return table.versions.isStored() ? effects.tryJournal(entry) : NOTHING;
  }

  private List<Integer> toZero(NameOperation creation, JobState job) {
    if (!self.equals(creation.proposer())) {
      return creation.mapped.contains(self) ? List.of() : List.of(self.pe());
    }
    return creation.mapped.stream().filter(job.memberTable()::isLiving).map(MemberId::pe).toList();
  }

  /** Returns how long an operation's step may take before slow members are skipped. */
  private long graceNanos(NameOperation operation) {
    if (operation.awaitsProposer()) {
      long bytes = operation.entry.footprint(table.entries.lockBytes) * operation.mapped.size();
      return GRACE_NANOS + Math.min(bytes, LONGEST_ZEROING_BYTES) * NANOS_PER_BYTE;
    }
    return operation.holdsRange ? GRACE_NANOS : Long.MAX_VALUE;
  }

  /** Returns whether a caller on this PE waits for an operation, as its own or as one before it. */
  private boolean awaits(NameOperation operation) {
    return !operation.isAnswered
        && table.operations.open().tailMap(operation.id, true).values().stream()
            .filter(own -> self.equals(own.proposer()))
            .anyMatch(
                own -> own.id == operation.id ? !own.awaitsProposer() : operation.blocks(own));
  }
}
