package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.chaos.Network;
import io.jshmem.itests.programs.ScriptedPe;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The steps of {@link MajorityIT}. PE 0 runs on host a, PE 1 on b and PE 2 on c. */
final class MajorityScenarios {
  private static final List<String> HOSTS = List.of("a", "b", "c");
  private static final String JOB = "majority";

  private final Network network = new Network();
  private final List<ScriptedPeProcess> started = new ArrayList<>();
  private final Path folder;
  private final int size;

  private MajorityScenarios(Path folder, int size) {
    this.folder = folder;
    this.size = size;
  }

  public static void main(String[] args) throws Exception {
    boolean three = args[0].equals("three");
    MajorityScenarios scenarios = new MajorityScenarios(Path.of(args[1]), three ? 3 : 2);
    try {
      if (three) {
        scenarios.threeHosts();
      } else {
        scenarios.twoHosts();
      }
    } catch (AssertionError e) {
      scenarios.started.forEach(pe -> System.err.println(pe.command.errorOutput()));
      throw e;
    } finally {
      scenarios.started.forEach(pe -> pe.command.close());
    }
  }

  private void threeHosts() throws Exception {
    List<ScriptedPeProcess> pes = startAll();
    int home = Integer.parseInt(pes.getFirst().ask("home guard"));
    ScriptedPeProcess minority = pes.get(home);
    ScriptedPeProcess holder = pes.get((home + 1) % 3);
    ScriptedPeProcess waiter = pes.get((home + 2) % 3);
    minority.expect("add early " + home + " -> 1", "lock guard -> locked");
    List<Long> tokens = new ArrayList<>(List.of(minority.token("guard")));
    minority.expect("unlock guard -> unlocked");
    holder.expect("lock guard -> locked");
    waiter.command.say("lock guard");

    for (String other : HOSTS) {
      if (!other.equals(HOSTS.get(home))) {
        network.cut(HOSTS.get(home), other);
      }
    }
    minority.expect(
        "await-majority false -> done",
        "add early " + home + " -> no majority",
        "lock guard -> no majority",
        "home unheard -> no majority",
        "remove early -> no majority");
    holder.expect("event -> failure " + home);
    tokens.add(holder.token("guard"));
    assertThat(holder.ask("home guard")).isNotEqualTo("" + home);
    holder.expect("unlock guard -> unlocked");
    assertThat(waiter.answer()).isEqualTo("locked");
    tokens.add(waiter.token("guard"));

    waiter.expect("unlock guard -> unlocked", "remove guard -> true", "lock guard -> locked");
    tokens.add(waiter.token("guard"));
    holder.expect("add later " + pes.indexOf(holder) + " -> 1", "force -> forced");

    for (ScriptedPeProcess pe : pes) {
      pe.command.kill();
    }
    network.heal();
    ScriptedPeProcess again = startAll().get(home);
    again.expect(
        "names -> [early, guard, later]",
        "add early " + home + " -> 2",
        "add later " + pes.indexOf(holder) + " -> 2",
        "lock guard -> locked");
    tokens.add(again.token("guard"));
    assertThat(tokens).isSorted().doesNotHaveDuplicates();
  }

  private void twoHosts() throws Exception {
    List<ScriptedPeProcess> pes = startAll();
    ScriptedPeProcess first = pes.get(0);
    first.expect("add count 0 -> 1");

    network.cut("a", "b");
    for (ScriptedPeProcess pe : pes) {
      pe.expect("await-majority false -> done", "add count 0 -> no majority");
    }
    // A refused call must keep none of the room for teams.
    first.expect("keep-trying -> refused", "force -> no majority");
    // Nor may a look at the job cost it a PE.
    assertThat(on(0, Command.jshmem("top", JOB)).finish().succeeded())
        .contains("PE 0  has no majority");
    network.heal();
    first.expect("await-majority true -> done", "add count 0 -> 2", "failed -> []");
    pes.get(1).expect("await-majority true -> done", "add count 0 -> 3", "failed -> []");
    pes.forEach(pe -> pe.command.say("living"));
    assertThat(pes.stream().map(ScriptedPeProcess::answer)).containsOnly("[0, 1]");

    pes.get(1).command.kill();
    first.expect("await-majority false -> done", "add count 0 -> no majority");
    ScriptedPeProcess second = rejoin(1);
    first.expect("await-majority true -> done", "add count 0 -> 4");

    second.command.kill();
    first.expect("await-majority false -> done", "add count 0 -> no majority");
    on(0, Command.jshmem("evict", JOB, "1")).finish().succeeded();
    first.expect("await-majority true -> done", "failed -> [1]", "add alone 0 -> 1");

    // The one that leaves is sure to have a vote.
    ScriptedPeProcess third = rejoin(1);
    first.command.say("close");
    first.command.finish().succeeded();
    third.expect("event -> failure 0", "add left 1 -> 1");
  }

  private List<ScriptedPeProcess> startAll() throws IOException {
    List<ScriptedPeProcess> pes = new ArrayList<>();
    for (int pe = 0; pe < size; pe++) {
      pes.add(start(pe));
    }
    pes.forEach(pe -> assertThat(pe.answer()).isEqualTo("incarnation 0"));
    return pes;
  }

  private ScriptedPeProcess rejoin(int pe) throws IOException {
    ScriptedPeProcess again = start(pe);
    assertThat(again.answer()).matches("incarnation [1-9].*");
    return again;
  }

  private ScriptedPeProcess start(int pe) throws IOException {
    List<String> parameters =
        List.of(
            "job.name=" + JOB,
            "job.size=" + size,
            "job.pe=" + pe,
            "job.on-failure=continue",
            "job.failure-timeout=3s",
            "bootstrap.hazelcast.members=" + String.join(",", HOSTS.subList(0, size)),
            "memheap.path=" + folder.resolve("store"));
    started.add(
        new ScriptedPeProcess(on(pe, Command.plain(parameters, ScriptedPe.class, "guest"))));
    return started.getLast();
  }

  private static Command on(int pe, Command command) throws IOException {
    return command
        .within(Network.enter(HOSTS.get(pe)).toArray(String[]::new))
        .env("JSHMEM_JOB_SECRET", "s");
  }
}
