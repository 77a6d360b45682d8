package io.jshmem.itests;

import io.jshmem.itests.chaos.Network;
import io.jshmem.itests.programs.ScriptedPe;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The steps of {@link MajorityIT} for an open job that lists the hosts a, b and c, and not d. */
final class OpenJobScenario {
  private final Network network = new Network();
  private final List<ScriptedPeProcess> started = new ArrayList<>();
  private final Path folder;

  private OpenJobScenario(Path folder) {
    this.folder = folder;
  }

  public static void main(String[] args) throws Exception {
    OpenJobScenario scenario = new OpenJobScenario(Path.of(args[0]));
    try {
      scenario.run();
    } catch (AssertionError e) {
      scenario.started.forEach(member -> System.err.println(member.command.errorOutput()));
      throw e;
    } finally {
      scenario.started.forEach(member -> member.command.close());
    }
  }

  private void run() throws Exception {
    ScriptedPeProcess a = start("a");
    a.command.awaitError("more than half of its listed hosts");
    ScriptedPeProcess b = start("b");
    a.answer();
    b.answer();
    a.expect("count 1 -> 1", "fill 100 -> filled");
    b.expect("count 1 -> 2");

    ScriptedPeProcess c = start("c");
    ScriptedPeProcess unlisted = start("d");
    c.answer();
    unlisted.answer();
    unlisted.expect("count 1 -> 3", "size -> 100");
    c.expect("members -> [0, 1, 2, 3]", "put tea green -> null");

    for (String other : List.of("b", "c", "d")) {
      network.cut("a", other);
    }
    b.expect("count 1 -> 4", "put tea black -> green");
    a.expect("get tea -> no majority", "count 1 -> no majority");
    unlisted.expect("get tea -> black", "count 1 -> 5");

    for (ScriptedPeProcess member : started) {
      member.command.kill();
    }
    network.heal();
    ScriptedPeProcess behind = start("a");
    ScriptedPeProcess ahead = start("c");
    behind.answer();
    ahead.answer();
    behind.expect("count 1 -> 6", "get tea -> black", "size -> 101");
  }

  private ScriptedPeProcess start(String host) throws IOException {
    List<String> parameters =
        List.of(
            "job.name=open",
            "job.failure-timeout=3s",
            "job.join-timeout=3m",
            "bootstrap.hazelcast.members=a,b,c",
            "memheap.path=" + folder.resolve(host));
    started.add(
        new ScriptedPeProcess(
            Command.plain(parameters, ScriptedPe.class, "guest")
                .within(Network.enter(host).toArray(String[]::new))
                .env("JSHMEM_JOB_SECRET", "s")));
    return started.getLast();
  }
}
