package io.jshmem.runtime.control;

import io.jshmem.ShmemException;
import io.jshmem.control.Command;
import io.jshmem.control.Round;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.wait.SerialWorker;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Does this PE's steps of the rounds, which may block for other PEs, and between two rounds
 * whatever else touches the transports. Thread-safe; all of it runs on one thread, in order.
 */
final class RoundWorker {
  /** What this PE does in the rounds. */
  interface Steps {
    /** Returns the report. */
    Map<String, String> perform(Round round);

    void finish();
  }

  private final LocalPe pe;
  private final Steps steps;
  private final SerialWorker worker;

  // For the worker's thread.
  private final Queue<Runnable> deferred = new ArrayDeque<>();
  private boolean isInRound;

  private volatile boolean isRetired;

  RoundWorker(LocalPe pe, Steps steps) {
    this.pe = pe;
    this.steps = steps;
    this.worker = new SerialWorker("jshmem-rounds" + pe.job().pe());
  }

  void perform(Round round, Consumer<Command.StepDone> report) {
    execute(
        () -> {
          if (!isRetired && !pe.presence().isJobOver()) {
            isInRound = true;
            report.accept(attempt(round));
          }
        });
  }

  void finishRound() {
    execute(
        () -> {
          steps.finish();
          isInRound = false;
          while (!deferred.isEmpty()) {
            deferred.remove().run();
          }
        });
  }

  /** Runs a task as soon as no round is open on this PE, and before the next begins. */
  void betweenRounds(Runnable task) {
    execute(
        () -> {
          if (isInRound) {
            deferred.add(task);
          } else {
            task.run();
          }
        });
  }

  /** Runs a task if there is nothing else to do, and else drops it. */
  void ifIdle(Runnable task) {
    if (worker.isIdle() && !isRetired) {
      execute(
          () -> {
            if (!isInRound && !isRetired) {
              task.run();
            }
          });
    }
  }

  /** Runs a task after the steps so far. */
  void execute(Runnable task) {
    var _ =
        worker.submit(
            () -> {
              try {
                task.run();
              } catch (RuntimeException | Error e) {
                if (!isRetired) {
                  pe.loseThread(e);
                }
              }
              return true;
            });
  }

  /** Takes part in no further round. */
  void retire() {
    isRetired = true;
  }

  /** The routes must have been given up, which ends a step that is blocked. */
  void close() {
    retire();
    finishRound();
    worker.close(pe.job().get(Parameters.ROUTE_TIMEOUT));
  }

  private Command.StepDone attempt(Round round) {
    try {
      return new Command.StepDone(round.step(), steps.perform(round), "");
    } catch (RuntimeException | LinkageError e) {
      if (round.stage() == Round.Stage.COMMIT) {
        // The others have the new routes, so this PE cannot go on with the old.
        pe.loseThread(e);
      }
      String cause = e instanceof ShmemException ? e.getMessage() : e.toString();
      return new Command.StepDone(round.step(), Map.of(), "on PE " + pe.job().pe() + ", " + cause);
    }
  }
}
