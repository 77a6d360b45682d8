package io.jshmem.simulator;

import static io.jshmem.simulator.Property.ATOMIC_SWAP;
import static io.jshmem.simulator.Scheduler.MILLIS;
import static io.jshmem.simulator.Scheduler.SECONDS;

import io.jshmem.control.Command;
import io.jshmem.control.Member;
import io.jshmem.control.Round;
import io.jshmem.control.Round.Stage;
import java.util.ArrayDeque;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Stands for the thread that does a node's steps of rounds. They take time, and may fail. */
final class StepWorker {
  private record Task(long duration, Runnable action) {}

  private final World world;
  private final Run run;
  private final Node node;
  private final DataPlane dataPlane;
  private final Queue<Task> tasks = new ArrayDeque<>();
  private final Map<String, String> settings = new TreeMap<>();
  private final Set<Stage> done = EnumSet.noneOf(Stage.class);

  StepWorker(Run run, Node node, DataPlane dataPlane) {
    this.world = run.world();
    this.run = run;
    this.node = node;
    this.dataPlane = dataPlane;
  }

  Map<String, String> settings() {
    return settings;
  }

  void perform(Round round, Consumer<Command.StepDone> report) {
    List<Member> members = node.state().memberTable().all();
    LogTree.Entry place = node.place();
    boolean hangs = run.stepsMayFail() && world.chance(0.004);
    add(
        hangs ? world.spread(SECONDS, 20 * SECONDS) : world.spread(MILLIS, 100 * MILLIS),
        () -> {
          String error = step(round, members, place);
          if (error.isEmpty()) {
            done.add(round.stage());
          }
          report.accept(new Command.StepDone(round.step(), reportOf(round), error));
        });
  }

  void finishRound() {
    add(MILLIS, done::clear);
  }

  private String step(Round round, List<Member> members, LogTree.Entry place) {
    if (run.stepsMayFail() && world.chance(0.005)) {
      if (round.stage() == Stage.COMMIT) {
        node.leave("cannot commit", true);
      }
      return node + " is out of memory";
    }
    return switch (round.subject()) {
      case Command.Join join -> admit(round.stage(), members.get(join.pe()));
      case Command.Reconfigure change -> swap(round.stage(), change, members, place);
    };
  }

  private String admit(Stage stage, Member seat) {
    // The seat may have a newer incarnation by now, if this round is over.
    if (!node.state().memberTable().get(seat.pe()).id().equals(seat.id())) {
      return "the round is over";
    }
    if (stage == Stage.RESPOND && !dataPlane.isFenced(seat)) {
      world.reach(Situation.INVITE_REFUSED);
      return node + " still uses the last incarnation";
    }
    return stage == Stage.ADMIT ? connect(List.of(seat)) : "";
  }

  private String swap(
      Stage stage, Command.Reconfigure change, List<Member> members, LogTree.Entry place) {
    ATOMIC_SWAP.check(
        done.isEmpty() == (stage == Stage.PREPARE), "%s is at %s after %s", node, stage, done);
    if (stage == Stage.COMMIT) {
      ATOMIC_SWAP.check(
          done.contains(Stage.CONNECT) && done.contains(Stage.HOLD) == Swaps.isOfAtomics(change),
          "%s commits after only %s",
          node,
          done);
      settings.putAll(change.changes());
      run.swaps().onCommit(change, place);
    }
    return stage == Stage.CONNECT ? connect(members) : "";
  }

  private String connect(List<Member> members) {
    return members.stream()
        .filter(member -> member.isListening() && !dataPlane.reaches(run.nodeOf(member)))
        .map(member -> node + " cannot reach PE " + member.pe())
        .findFirst()
        .orElse("");
  }

  private Map<String, String> reportOf(Round round) {
    Map<String, String> report = new TreeMap<>(Map.of("address", node.name()));
    if (round.subject() instanceof Command.Reconfigure change) {
      if (Swaps.isOfAtomics(change)) {
        report.put(Round.NEW_ATOMIC, "basic");
      }
      if (round.stage() == Stage.PREPARE && world.chance(0.1)) {
        report.put(Round.MAPPED_ONLY, "shm");
      }
    }
    return report;
  }

  private void add(long duration, Runnable action) {
    tasks.add(new Task(duration, action));
    if (tasks.size() == 1) {
      node.after(duration, this::complete);
    }
  }

  private void complete() {
    tasks.element().action.run();
    tasks.remove();
    if (!tasks.isEmpty()) {
      node.after(tasks.element().duration, this::complete);
    }
  }
}
