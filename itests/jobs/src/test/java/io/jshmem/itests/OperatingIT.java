package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.Swaps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A running job as its operator sees and steers it. */
final class OperatingIT {
  @TempDir Path folder;

  private final String name = "job\"-" + UUID.randomUUID();

  @Test
  void psListsAJobAndTopShowsWhatEachPeWaitsFor() throws IOException {
    try (Command job = stuck("")) {
      assertThat(jshmem("ps").good().lines())
          .anyMatch(line -> line.matches("\\p{XDigit}{8} +" + name + " +3  \\d+ \\d+ \\d+"));
      Command.await(() -> jshmem("top", name).good().split("has waited", -1).length == 3);
      assertThat(jshmem("top", name).good())
          .containsPattern("PE 0  running .*\n  shm to PE 1-2: 0 puts")
          .containsPattern(
              "PE 1  waiting .*\n.*\n  \"main\" has waited [\\d.]+ s for the lock of allocation 1, which PE 0 holds")
          .containsPattern(
              "PE 2  waiting .*\n.*\n.* barrier on the world team; missing: PE 0, PE 1");
      jshmem("set", name, "SPML= Tcp").good();
      assertThat(jshmem("top", name).good()).contains("spml=tcp").doesNotContain("spml=shm");
      assertThat(jshmem("top", "--json", name).good())
          .startsWith("{")
          .contains("\"swaps\":1", "\"transport\":\"tcp\"")
          .doesNotContain("\"swaps\":0", "shm");
      jshmem("set", name, "spml=").good();
      assertThat(jshmem("top", name).good()).contains("spml=shm").doesNotContain("spml=tcp");
      end(job);
    }
    assertThat(jshmem("ps").good()).doesNotContain(name);
    assertThat(jshmem("top", name).failed(1)).contains("you have no job");
  }

  @Test
  void aSetThatCannotHoldEverywhereChangesNothingAndSaysWhy() throws IOException {
    try (Command job = stuck(" --threads -p component.path=itests/delayed/target")) {
      Map.of(
              "spml", "set takes NAME=VALUE",
              "lock.ticket.priority=99",
                  "lock cannot change from queue to ticket while the job runs",
              "atomic=basic", "start the job with atomic.swappable=true",
              "job.secret=hush", "job.secret cannot change",
              "spml=tcp spml.tcp.interfaces=nowhere0", "nowhere0",
              "spml=delayed spml.delayed.atomics=false", "delayed has no atomics of its own")
          .forEach(
              (change, reason) ->
                  assertThat(jshmem(("set " + name + " " + change).split(" ", -1)).failed(1))
                      .contains(reason)
                      .doesNotContain("hush"));
      assertThat(jshmem("evict", name, "0").failed(1)).contains("none can be evicted");
      assertThat(jshmem("evict", name, "3").failed(1)).contains("the job has no PE 3");
      jshmem("set", name, "lock.ticket.priority=1").good();
      assertThat(
              jshmem("top", name)
                  .good()
                  .lines()
                  .filter(line -> line.contains("spml=shm  atomic=hardware  swaps 0")))
          .hasSize(3);
      end(job);
    }
  }

  @Test
  void aStoppedPeHoldsUpNeitherTopNorTheOtherPes() throws IOException {
    try (Command job = stuck(" -p route.timeout=10m");
        Command set = Command.jshmem("set", name, "spml=tcp").env("LC_ALL", "C.UTF-8")) {
      String pid = jshmem("top", name).good().replaceFirst("(?s).*PE 2 +\\w+ +pid (\\d+).*", "$1");
      Command.of("sh", "-c", "kill -s STOP " + pid).finish().good();
      set.start();
      // The second question finds the first still unread.
      for (int turn = 0; turn < 2; turn++) {
        assertThat(jshmem("top", name).good())
            .contains("PE 0  running", "PE 1  waiting", "PE 2  does not answer");
      }
      Command.of("sh", "-c", "kill -s CONT " + pid).finish().good();
      set.finish().good();
      assertThat(jshmem("top", name).good()).doesNotContain("spml=shm", "does not answer");
      end(job);
    }
  }

  @Test
  void anotherUserSeesNothing() throws IOException {
    String[] stranger = {"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"};
    Command.requireTool(
        "a second user",
        Stream.concat(Stream.of(stranger), Stream.of("test", "-r", Command.LAUNCHER_JAR.toString()))
            .toArray(String[]::new));
    try (Command job = stuck(" --threads")) {
      assertThat(Command.jshmem("set", name, "spml=tcp").within(stranger).finish().failed(1))
          .contains("you have no job")
          .doesNotContain("you have job");
      end(job);
    }
  }

  @Test
  void countersAreInJmxAndSwapsAndLongWaitsInTheFlightRecorder() throws IOException {
    Path recording = folder.resolve("job.jfr");
    assertThat(Command.job("-n 2", Swaps.class, "observed", recording.toString()).finish().good())
        .isEqualTo("shm absent\nshm 50\ntcp 50\n");
    List<RecordedEvent> events = RecordingFile.readAllEvents(recording);
    assertThat(events)
        .filteredOn(event -> event.getEventType().getName().equals("io.jshmem.Swap"))
        .extracting(event -> event.getString("transport"))
        .containsExactly("shm", "tcp");
    assertThat(events)
        .filteredOn(event -> event.getEventType().getName().equals("io.jshmem.LongWait"))
        .extracting(event -> event.getString("subject"))
        .contains("barrier on the world team; missing: PE 1");
  }

  private Command stuck(String options) {
    Command job =
        Command.job(
                "-n 3 -p wait.warn-after=1h --name " + name + options,
                Swaps.class,
                "stuck",
                folder.resolve("end").toString())
            .env("LC_ALL", "C.UTF-8")
            .start();
    job.awaitLines(1);
    return job;
  }

  private void end(Command job) throws IOException {
    Files.createFile(folder.resolve("end"));
    job.finish().good();
  }

  private static Command.Result jshmem(String... arguments) {
    return Command.jshmem(arguments).env("LC_ALL", "C.UTF-8").finish();
  }
}
