package io.jshmem.simulator;

import static io.jshmem.simulator.Scheduler.MICROS;
import static io.jshmem.simulator.Scheduler.MILLIS;
import static io.jshmem.simulator.Scheduler.SECONDS;

import io.jshmem.StartupException;
import io.jshmem.control.ControlNode;
import io.jshmem.control.Extension;
import io.jshmem.control.JobState;
import io.jshmem.control.JoinAttempt;
import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import io.jshmem.names.NameTable;
import io.jshmem.names.RecoveryPlan;
import io.jshmem.replicated.ObjectTable;
import io.jshmem.spi.ConsensusComponent.FaultModel;
import io.jshmem.testkit.SortedTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One incarnation of a PE, or one attempt to become that: a real {@link ControlNode}, and what the
 * runtime's threads do with it from its start to its close.
 */
final class Node {
  private static final long JOIN_TIMEOUT = 20 * SECONDS;
  private static final long CLOSE_TIMEOUT = 2 * SECONDS;

  private enum Phase {
    JOINING,
    /** Its program runs. */
    ACTING,
    /** Its program has closed, and its runtime still serves the others. */
    SERVING,
    CLOSING,
    CLOSED,
    KILLED
  }

  /** The job as a PE finds it when it is invited. */
  private record Invited(
      Map<String, String> settings, RecoveryPlan.JobView basis, LogTree.Entry place) {}

  private final World world;
  private final Scenario scenario;
  private final Run run;
  private final Pe pe;
  private final String name;
  private final ObservedLog log;
  private final DataPlane dataPlane;
  private final Runnable wakeUp = this::wakeUp;
  private final Runnable timer = this::onTimer;
  private final ObjectTable objects = new ObjectTable(SortedTable::new, false);
  private ControlNode control;
  private NamedObjects names;
  private Phase phase = Phase.JOINING;
  private boolean isWoken;
  private long polledAt;

  /** Opens its end of the log. A founder has no contacts. */
  Node(Run run, Pe pe, String name, List<String> contacts) {
    this.world = run.world();
    this.scenario = run.scenario();
    this.run = run;
    this.pe = pe;
    this.name = name;
    this.dataPlane = new DataPlane(run, this);
    this.log = new ObservedLog(world, run.logs().open(this, contacts), this, run::tree, run.bug());
  }

  /** Starts a founder, which says when it is ready. One of them loads the store. */
  void found(List<Member> founders, boolean loads, Runnable ready) {
    start(extension -> new JobState(extension, objects, founders));
    control.attach(run.bug().wrap(dataPlane, this));
    names.found(loads, ready);
  }

  /** Lets a founder's program run. */
  void startProgram() {
    phase = Phase.ACTING;
  }

  void join() {
    world.trace("%s asks to rejoin", this);
    start(extension -> new JobState(extension, objects));
    JoinAttempt attempt = control.join(name, Run.hostName(pe));
    when(attempt.response().thenApply(this::readState), found -> catchUp(attempt, found), _ -> {});
    when(attempt.admission(), this::onAdmission, this::onDismissal);
    after(
        JOIN_TIMEOUT,
        () -> {
          if (phase == Phase.JOINING) {
            leave("gives up its attempt", true);
          }
        });
  }

  String name() {
    return name;
  }

  String address() {
    return log.address();
  }

  Pe pe() {
    return pe;
  }

  MemberId id() {
    return control.self().orElseThrow();
  }

  ControlNode control() {
    return control;
  }

  JobState state() {
    return control.state();
  }

  ObjectTable objects() {
    return objects;
  }

  NamedObjects names() {
    return names;
  }

  DataPlane dataPlane() {
    return dataPlane;
  }

  /** Returns the last entry that it has applied. */
  LogTree.Entry place() {
    return log.place();
  }

  /** Returns whether its program runs, and has not been told that it is out of the job. */
  boolean isActing() {
    return phase == Phase.ACTING;
  }

  boolean isJoining() {
    return phase == Phase.JOINING;
  }

  boolean hasClosed() {
    return phase == Phase.CLOSED;
  }

  boolean hasEnded() {
    return phase == Phase.CLOSED || phase == Phase.KILLED;
  }

  /** Returns what it has told its peers of its program's end. */
  Member.Status departure() {
    if (phase == Phase.CLOSED && scenario.model() == FaultModel.NONE) {
      return Member.Status.GONE;
    }
    return phase == Phase.SERVING ? Member.Status.CLOSED : Member.Status.ACTIVE;
  }

  /** Has one of its threads do something later, unless it has ended by then. */
  void after(long delay, Runnable task) {
    world.after(
        delay,
        new Runnable() {
          @Override
          public void run() {
            if (hasEnded()) {
              return;
            }
            if (pe.isPaused()) {
              pe.hold(this);
            } else {
              task.run();
            }
          }
        });
  }

  /** Has a thread wait for a result. */
  <T> void when(CompletableFuture<T> future, Consumer<T> success, Consumer<Throwable> failure) {
    var _ =
        future.whenComplete(
            (value, thrown) ->
                after(
                    world.between(0, 200 * MICROS),
                    () -> {
                      if (thrown == null) {
                        success.accept(value);
                      } else {
                        failure.accept(
                            thrown instanceof CompletionException ? thrown.getCause() : thrown);
                      }
                    }));
  }

  void wake() {
    if (!isWoken) {
      isWoken = true;
      after(world.between(10 * MICROS, scenario.wakeTime()), wakeUp);
    }
  }

  /** Ends the program in an orderly way, and then the process. */
  void closeProgram() {
    if (phase == Phase.ACTING) {
      world.reach(Situation.ORDERLY_LEAVE);
      phase = Phase.SERVING;
      after(world.spread(MILLIS, SECONDS), () -> leave("leaves", false));
    }
  }

  /** Leaves the job, and has the process join again or else end. */
  void leave(String why, boolean rejoins) {
    if (phase.compareTo(Phase.CLOSING) < 0) {
      world.trace("%s %s", this, why);
      phase = Phase.CLOSING;
      if (scenario.model() != FaultModel.NONE) {
        control.resign();
      }
      awaitThen(control::isIdle, () -> awaitThen(log::handOver, () -> close(rejoins)));
    }
  }

  /** Learns that its process was killed. */
  void end() {
    if (!hasEnded()) {
      phase = Phase.KILLED;
      run.logs().onEnd(this);
    }
  }

  @Override
  public String toString() {
    return name;
  }

  private void start(Function<Extension, JobState> newState) {
    NameTable table = new NameTable(NamedObjects.NAMED_BYTES);
    JobState state = newState.apply(new CombinedState(table, new Counters.Table()));
    control =
        new ControlNode(
            new ControlNode.Setup(
                pe.number(),
                scenario.model(),
                scenario.timeouts(),
                pe::nanoTime,
                this::wake,
                Optional::empty),
            log,
            state);
    names = new NamedObjects(run, this, table);
    after(world.between(0, scenario.pollPeriod()), timer);
  }

  private void onTimer() {
    long sleep = polledAt + scenario.pollPeriod() - world.now();
    if (sleep <= 0) {
      poll();
    }
    after(sleep <= 0 ? scenario.pollPeriod() : sleep, timer);
  }

  private void wakeUp() {
    isWoken = false;
    poll();
  }

  private void poll() {
    polledAt = world.now();
    boolean hasWorked = control.poll();
    names.driver().follow(state(), pe.nanoTime());
    // Raft asks for each poll that it needs.
    if (hasWorked && scenario.model() != FaultModel.PARTITION) {
      wake();
    }
  }

  private Invited readState(JoinAttempt.JoinResponse response) {
    world.trace("%s is invited as %s", this, response.id());
    return new Invited(response.settings(), names.table().viewForRejoin(pe.number()), place());
  }

  private void catchUp(JoinAttempt attempt, Invited found) {
    after(
        world.spread(MILLIS, SECONDS),
        () -> {
          if (scenario.hasStore() && run.isDiskFull(pe)) {
            leave("cannot write its journal", true);
          } else if (phase == Phase.JOINING) {
            dataPlane.adopt(found.settings);
            control.attach(run.bug().wrap(dataPlane, this));
            attempt.caughtUp(names.rejoin(found.basis, found.place));
          }
        });
  }

  private void onAdmission(MemberId id) {
    if (phase == Phase.JOINING) {
      world.reach(Situation.REJOIN);
      world.trace("%s is admitted as %s", this, id);
      phase = Phase.ACTING;
    }
  }

  private void onDismissal(Throwable cause) {
    if (!(cause instanceof JoinAttempt.AbortedException || cause instanceof StartupException)) {
      throw new AssertionError(cause);
    }
    world.reach(Situation.JOIN_DISMISSED);
    leave("is not admitted: " + cause.getMessage(), true);
  }

  /** Waits for a condition, but not for long if the job can do without this PE. */
  private void awaitThen(BooleanSupplier condition, Runnable next) {
    awaitThen(
        condition, next, scenario.model() == FaultModel.NONE ? Long.MAX_VALUE : CLOSE_TIMEOUT);
  }

  private void awaitThen(BooleanSupplier condition, Runnable next, long left) {
    if (condition.getAsBoolean() || left <= 0) {
      next.run();
    } else {
      after(10 * MILLIS, () -> awaitThen(condition, next, left - 10 * MILLIS));
    }
  }

  private void close(boolean rejoins) {
    world.trace("%s closes", this);
    control.stop(() -> new IllegalStateException("closed"));
    log.close();
    phase = Phase.CLOSED;
    run.logs().onEnd(this);
    if (rejoins) {
      run.rejoinSoon(this);
    } else {
      pe.kill(false);
    }
  }
}
