package io.jshmem.control.driver;

import io.jshmem.ShmemException;
import io.jshmem.control.Command;
import io.jshmem.control.Round;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.pe.FailurePolicy;
import io.jshmem.spi.Job;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Runs this PE's steps of the rounds, which may block on other PEs. Between rounds it runs whatever
 * else changes the transports. Thread-safe; all tasks run on one thread, in order.
 */
public final class RoundWorker {
  /** What this PE does in the rounds. */
  public interface Steps {
    /** Does a step, and returns this PE's report. */
    Map<String, String> perform(Round round);

    void finish();
  }

  private final Job job;
  private final BooleanSupplier isJobOver;
  private final FailurePolicy policy;
  private final Steps steps;
  private final SerialWorker worker;

  // For the worker's thread.
  private final Queue<Runnable> deferred = new ArrayDeque<>();
  private boolean isInRound;

  private volatile boolean isRetired;

  public RoundWorker(Job job, BooleanSupplier isJobOver, FailurePolicy policy, Steps steps) {
    this.job = job;
    this.isJobOver = isJobOver;
    this.policy = policy;
    this.steps = steps;
    this.worker = new SerialWorker("jshmem-rounds" + job.pe());
  }

  public void perform(Round round, Consumer<Command.StepDone> report) {
    execute(
        () -> {
          if (!isRetired && !isJobOver.getAsBoolean()) {
            isInRound = true;
            report.accept(attempt(round));
          }
        });
  }

  public void finishRound() {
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
  public void betweenRounds(Runnable task) {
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
  public void ifIdle(Runnable task) {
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
  public void execute(Runnable task) {
    var _ =
        worker.submit(
            () -> {
              try {
                task.run();
              } catch (RuntimeException | Error e) {
                if (!isRetired) {
                  policy.onThreadFailure(e);
                }
              }
              return true;
            });
  }

  /** Takes part in no further round. */
  public void retire() {
    isRetired = true;
  }

  /** Stops the thread. Give up the routes first, which ends a step that is blocked. */
  public void close() {
    retire();
    finishRound();
    worker.close(job.get(Parameters.ROUTE_TIMEOUT));
  }

  private Command.StepDone attempt(Round round) {
    try {
      return new Command.StepDone(round.step(), steps.perform(round), "");
    } catch (RuntimeException | LinkageError e) {
      if (round.stage() == Round.Stage.COMMIT) {
        // The others have the new routes, so this PE cannot go on with the old.
        policy.onThreadFailure(e);
      }
      String cause = e instanceof ShmemException ? e.getMessage() : e.toString();
      return new Command.StepDone(round.step(), Map.of(), "on PE " + job.pe() + ", " + cause);
    }
  }
}
