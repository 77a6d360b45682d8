package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.ScriptedPe;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Members that come and go on one host, and what becomes of their replicated objects. */
final class OpenJobIT {
  private final String job = "open-" + UUID.randomUUID();
  private final List<ScriptedPeProcess> started = new ArrayList<>();
  @TempDir Path folder;

  @AfterEach
  void stop() {
    started.forEach(member -> member.command.close());
  }

  @Test
  void theFirstMemberServesAloneAndTheLastHasEverything() {
    ScriptedPeProcess first = join();
    first.expect(
        "pe -> 0",
        "count 5 -> 5",
        "put tea green -> null",
        "lock guard -> locked",
        "fill 100 -> filled");
    ScriptedPeProcess second = join();
    second.expect(
        "pe -> 1",
        "members -> [0, 1]",
        "get tea -> green",
        "size -> 101",
        "try guard 10 -> false",
        "count 1 -> 6");
    second.command.say("take");
    first.expect("offer order -> true");
    assertThat(second.answer()).isEqualTo("order");

    first.command.kill();
    second.expect("count 1 -> 7", "lock guard -> orphaned", "members -> [1]", "offer kept -> true");
    ScriptedPeProcess third = join();
    third.expect("members -> " + new TreeSet<>(Set.of(1, Integer.parseInt(third.ask("pe")))));
    second.command.say("close");
    second.command.finish().succeeded();
    third.expect("count 1 -> 8", "take -> kept", "size -> 101", "metric members -> 1");
  }

  @Test
  void membersThatStartTogetherFormOneJobUpToItsLimit() {
    List<ScriptedPeProcess> members =
        Stream.generate(() -> start("job.max-size=3")).limit(3).toList();
    members.forEach(ScriptedPeProcess::answer);
    assertThat(members.stream().map(member -> member.ask("pe")))
        .containsExactlyInAnyOrder("0", "1", "2");
    assertThat(members.stream().map(member -> member.ask("count 1")))
        .containsExactly("1", "2", "3");
    assertThat(start("job.max-size=3", "job.join-timeout=3s").command.finish().failed(1))
        .contains("job.max-size");
  }

  @Test
  void aStoreOutlivesTheKillOfAllMembersAndItsBackupFitsAJobOfAnotherSize() {
    String store = "memheap.path=" + folder.resolve("store");
    ScriptedPeProcess first = join(store);
    ScriptedPeProcess second = join(store);
    first.expect("count 3 -> 3", "lock guard -> locked");
    long token = first.token("guard");
    second.expect("put tea green -> null", "offer order -> true");
    first.command.kill();
    second.command.kill();

    ScriptedPeProcess again = join(store);
    again.expect("count 1 -> 4", "get tea -> green", "lock guard -> locked");
    assertThat(again.token("guard")).isGreaterThan(token);
    String backup = folder.resolve("shop.backup").toString();
    Command.jshmem("backup", job, backup).finish().good();
    assertThat(Command.jshmem("backup", job, backup).finish().failed(1)).contains("exists already");
    again.expect("count 1 -> 5");
    again.command.kill();

    Path restored = folder.resolve("restored");
    Command.jshmem("restore", backup, restored.toString()).finish().good();
    List<ScriptedPeProcess> pes =
        Stream.of(0, 1)
            .map(pe -> start("memheap.path=" + restored, "job.size=2", "job.pe=" + pe))
            .toList();
    pes.forEach(ScriptedPeProcess::answer);
    pes.getLast().expect("count 1 -> 5", "get tea -> green", "take -> order");
  }

  @Test
  void aFullMapLosesNothingAndARollingRestartMakesRoom() {
    ScriptedPeProcess small = join("replicated.size=1m");
    small.expect("put tea green -> null", "fill 20 -> full", "get tea -> green");
    String size = small.ask("size");
    ScriptedPeProcess large = join("replicated.size=4m");
    large.expect("size -> " + size);
    small.command.kill();
    large.expect("event -> failure 0");
    join("replicated.size=4m")
        .expect("fill 20 -> filled", "size -> 21", "metric replicated-size -> " + (4 << 20));
  }

  @Test
  void execStartsAMember() {
    join().expect("count 2 -> 2");
    Command member =
        Command.jshmem(
            "exec",
            "-p",
            "job.name=" + job,
            "-p",
            "bootstrap.local.directory=" + folder,
            "-cp",
            Command.PROGRAMS,
            ScriptedPe.class.getName());
    assertThat(member.input("pe\ncount 1\nclose\n").finish().succeeded()).endsWith("\n1\n3\n");
  }

  private ScriptedPeProcess join(String... parameters) {
    ScriptedPeProcess member = start(parameters);
    assertThat(member.answer()).startsWith("incarnation");
    return member;
  }

  private ScriptedPeProcess start(String... parameters) {
    List<String> all =
        new ArrayList<>(List.of("job.name=" + job, "bootstrap.local.directory=" + folder));
    all.addAll(List.of(parameters));
    started.add(new ScriptedPeProcess(Command.plain(all, ScriptedPe.class)));
    return started.getLast();
  }
}
