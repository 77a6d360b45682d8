package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.Endings;
import io.jshmem.itests.programs.LostParts;
import io.jshmem.itests.programs.ScriptedPe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Processes that are killed, paused and started again, in a job that goes on. */
final class RejoinIT {
  private static final String[] NEW_CONTAINER = {
    "unshare", "--pid", "--fork", "--mount-proc", "--kill-child"
  };

  @TempDir Path folder;

  private final List<ScriptedPeProcess> started = new ArrayList<>();
  private List<String> parameters = List.of();
  private String[] wrapper = {};

  @AfterEach
  void endAll() {
    started.forEach(pe -> pe.command.close());
  }

  @ParameterizedTest
  @MethodSource("transports")
  void peZeroIsKilledWithALockAndReturnsWithItsData(String transport) {
    List<ScriptedPeProcess> pes =
        job(3, "spml=" + transport, "memheap.path=" + folder.resolve("store"));
    ScriptedPeProcess first = pes.get(0);
    ScriptedPeProcess second = pes.get(1);
    ScriptedPeProcess third = pes.get(2);
    first.expect(
        "home own -> 0",
        "home shared -> 1",
        "add kept 0 -> 1",
        "add gone 0 -> 1",
        "lock shared -> locked");
    second.expect("lock own -> locked", "add kept 0 -> 2");
    long ownToken = second.token("own");
    long sharedToken = first.token("shared");
    third.command.say("lock shared");
    second.command.say("receive 0");

    first.command.signal("KILL");
    assertThat(third.answer()).isEqualTo("orphaned");
    assertThat(second.answer()).isEqualTo("failed 0");
    assertThat(third.token("shared")).isGreaterThan(sharedToken);
    third.expect(
        "event -> failure 0",
        "failed -> [0]",
        "add kept 0 -> failed 0",
        "try own 300 -> false",
        "barrier -> failed 0",
        "unlock shared -> unlocked",
        "remove gone -> true",
        "add later 1 -> 1",
        "set spml tcp -> tcp");
    assertThat(second.ask("home new")).isIn("1", "2");
    assertAllForm("[1, 2]", second, third);

    ScriptedPeProcess again = start(0);
    assertThat(again.answer()).isEqualTo("incarnation 1");
    again.expect(
        "names -> [kept, later, new, own, shared]",
        "add kept 0 -> 3",
        "add later 0 -> 1",
        "route 1 -> tcp",
        "lock shared -> locked",
        "barrier -> failed 0",
        "try own 300 -> false",
        "send 2 7 -> sent");
    third.expect(
        "event -> return 0",
        "failed -> []",
        "add kept 0 -> 4",
        "receive 0 -> 7",
        "try own 300 -> false");
    assertThat(again.ask("home own")).isIn("1", "2");
    second.expect("unlock own -> unlocked");
    third.expect("lock own -> locked");
    assertThat(third.token("own")).isGreaterThan(ownToken);
    assertAllForm("[0, 1, 2]", again, second, third);
    assertAllClose(again, second, third);
  }

  @Test
  void withNoStoreAnArrayLastsWhileAnyMemberOfItsHostLives() {
    Command.requireTool("a PID namespace (unshare)", "unshare", "--pid", "--fork", "true");
    List<ScriptedPeProcess> pes = job(3);
    pes.get(0).expect("add gone 0 -> 1", "add count 0 -> 1", "add count 1 -> 1");
    pes.get(0).command.signal("KILL");
    pes.get(1).command.signal("KILL");
    ScriptedPeProcess last = pes.get(2);
    assertThat(List.of(last.ask("event"), last.ask("event")))
        .containsExactlyInAnyOrder("failure 0", "failure 1");
    // The survivor holds the heaps of the dead, whose mailboxes nobody serves.
    String name = parameters.getFirst().substring("job.name=".length());
    Command.jshmem("set", name, "monitor.count-mapped=false").finish().good();
    // It takes the place of the first, whose count is still in the heap of PE 0.
    last.expect("remove gone -> true", "add new 2 -> 1");
    ScriptedPeProcess second = start(1);
    assertThat(second.answer()).isEqualTo("incarnation 1");

    // Now nobody is left who ever ran beside PE 0.
    last.command.signal("KILL");
    second.expect("event -> failure 2");
    ScriptedPeProcess first = start(command(0).within(NEW_CONTAINER));
    assertThat(first.answer()).isEqualTo("incarnation 2");
    second.expect("route 0 -> shm");
    first.expect("add count 0 -> 2", "add count 1 -> 2", "add new 0 -> 1", "add new 1 -> 1");
    assertAllClose(first, second);
  }

  @Test
  void aPeThatHadClosedRejoinsAsAFullMember() {
    List<ScriptedPeProcess> pes = job(2, "spml=tcp");
    pes.get(1).command.say("close");
    assertAllForm("[0]", pes.get(0));
    // It still serves its memory.
    pes.get(1).command.kill();
    ScriptedPeProcess again = start(1);
    assertThat(again.answer()).isEqualTo("incarnation 1");
    assertAllForm("[0, 1]", pes.get(0), again);
    assertAllClose(pes.get(0), again);
  }

  @Test
  void aPeThatWasAloneOnItsHostHasLostItsPartsUntilTheyAreReset() {
    String pods =
        """
        on() { ssh -n $1 JOB_COMPLETION_INDEX=$2 JSHMEM_JOB_SECRET=s "${pe[@]@Q}"; }
        pe=("$@")
        on a 0 &
        on b 1
        on b 1 && wait $!
        """;
    Command pod =
        Command.jshmem(
            "exec",
            "-cp",
            Command.PROGRAMS,
            "-p",
            "job.size=2",
            "-p",
            "job.on-failure=continue",
            "-p",
            "bootstrap.hazelcast.members=a",
            LostParts.class.getName());
    assertThat(Cluster.beside("a b", pod.within("bash", "-c", pods, "-")).finish().succeeded())
        .isEqualTo("5 1\n");
  }

  @Test
  void oldOrMissingFilesAreRefusedUntilTheOperatorSalvagesThem() throws IOException {
    Path store = folder.resolve("store");
    Path backup = Files.createDirectory(folder.resolve("backup"));
    List<String> files = List.of("pe-1.data", "pe-1.names");
    List<ScriptedPeProcess> pes = job(2, "memheap.path=" + store, "memheap.named-size=1m");
    ScriptedPeProcess first = pes.get(0);
    first.expect("add count 1 -> 1");
    for (String file : files) {
      Files.copy(store.resolve(file), backup.resolve(file));
    }
    first.expect("add count 1 -> 2", "force -> forced");
    pes.get(1).command.signal("KILL");
    first.expect("event -> failure 1", "add later 0 -> 1");
    for (String file : files) {
      Files.move(backup.resolve(file), store.resolve(file), StandardCopyOption.REPLACE_EXISTING);
    }
    assertThat(start(1).command.finish().failed(1))
        .contains("the files of PE 1 in memheap.path are older", "jshmem salvage");
    for (String file : files) {
      Files.delete(store.resolve(file));
    }
    assertThat(start(1).command.finish().failed(1))
        .contains("the files of PE 1 in memheap.path are missing");

    Command.jshmem("salvage", store.toString(), "1").finish().good();
    ScriptedPeProcess again = start(1);
    assertThat(again.answer()).isEqualTo("incarnation 1");
    first.expect("add count 1 -> lost count 1", "add later 1 -> 1");
    again.expect("add count 1 -> lost count 1", "reset count -> reset", "add count 1 -> 1");
    assertAllClose(first, again);
  }

  @Test
  void aStoreAndAReturnNeedNoFlock() {
    Command.requireTool("gcc", "gcc", "--version");
    wrapper = new String[] {folder.resolve("without-flock").toString()};
    Command.of("gcc", "-o", wrapper[0], Cluster.resource("without-flock.c")).finish().good();
    Path store = folder.resolve("store");
    List<ScriptedPeProcess> pes = job(2, "memheap.path=" + store);
    pes.get(0).expect("add count 1 -> 1");
    assertThat(store).isDirectoryContaining("glob:**.owner-*");
    pes.get(1).command.signal("KILL");
    pes.get(0).expect("event -> failure 1");
    ScriptedPeProcess again = start(1);
    assertThat(again.answer()).isEqualTo("incarnation 1");
    again.expect("add count 1 -> 2");
    assertAllClose(pes.get(0), again);
    assertThat(store).isDirectoryNotContaining("glob:**.owner-*");
  }

  @Test
  void aPeThatLosesItsControlThreadIsOutAndNobodyWaitsForIt() {
    List<ScriptedPeProcess> pes = job(3);
    ScriptedPeProcess first = pes.get(0);
    ScriptedPeProcess starved = pes.get(1);
    starved.expect("starve jshmem-control -> starving");
    pes.get(2).command.signal("KILL");
    first.expect("event -> failure 2");

    ScriptedPeProcess again = start(2);
    assertThat(again.answer()).isEqualTo("incarnation 1");
    assertThat(List.of(first.ask("event"), first.ask("event")))
        .containsExactlyInAnyOrder("failure 1", "return 2");
    starved.expect("add count 0 -> failed 1");
    again.expect("add count 0 -> 1");
    assertAllClose(first, again);
  }

  @Test
  void aPausedHolderKeepsItsLockButHoldsUpNoNameAndAStrangerIsRefused() {
    List<ScriptedPeProcess> pes =
        job(
            2,
            "lock=ticket",
            "spml=tcp",
            "job.failure-timeout=200ms",
            "spml.tcp.timeout=300ms",
            "route.timeout=5s");
    pes.get(1).expect("home leader -> 0", "lock leader -> locked");
    pes.get(1).command.signal("STOP");
    pes.get(0).expect("try leader 2000 -> false", "add fresh 0 -> 1", "failed -> []");
    pes.get(1).command.signal("CONT");
    pes.get(1).expect("add fresh 1 -> 1", "unlock leader -> unlocked");
    pes.get(0).expect("lock leader -> locked");

    pes.get(1).command.signal("KILL");
    assertThat(start(1, "lock=queue").command.finish().failed(1))
        .contains("PE 1 has lock=queue", "but PE 0 has lock=ticket");
    assertAllClose(pes.get(0));
  }

  @Test
  void theLauncherReportsAFailureAndLetsTheOthersFinish() {
    assertThat(
            Command.job("-n 3 -p job.on-failure=continue", Endings.class, "halt-9", "outlive")
                .finish()
                .failed(0))
        .contains("jshmem: PE 2 ended with status 9", "PE 2 has ended; the job goes on without it");
    assertThat(
            Command.job("-n 2 -p job.on-failure=continue", Endings.class, "halt-9", "barrier")
                .finish()
                .failed(9))
        .contains("PE 0 failed: io.jshmem.PeerFailedException");
  }

  static Stream<String> transports() {
    return Command.ifThoroughAlso(Stream.of("shm"), Stream.of("tcp"));
  }

  private List<ScriptedPeProcess> job(int size, String... more) {
    parameters =
        Stream.concat(
                Stream.of(
                    "job.name=" + UUID.randomUUID(),
                    "job.size=" + size,
                    "job.on-failure=continue",
                    // Only so that the file goes with the folder where all PEs are killed.
                    "bootstrap.local.directory=" + folder),
                Stream.of(more))
            .toList();
    List<ScriptedPeProcess> pes = IntStream.range(0, size).mapToObj(this::start).toList();
    pes.forEach(pe -> assertThat(pe.answer()).isEqualTo("incarnation 0"));
    return pes;
  }

  private ScriptedPeProcess start(int number, String... more) {
    return start(command(number, more));
  }

  private ScriptedPeProcess start(Command command) {
    started.add(new ScriptedPeProcess(command));
    return started.getLast();
  }

  private Command command(int number, String... more) {
    return Command.plain(
            Stream.of(parameters, List.of("job.pe=" + number), List.of(more))
                .flatMap(List::stream)
                .toList(),
            ScriptedPe.class)
        .within(wrapper);
  }

  private static void assertAllForm(String members, ScriptedPeProcess... pes) {
    Stream.of(pes).forEach(pe -> pe.command.say("living"));
    assertThat(Stream.of(pes).map(ScriptedPeProcess::answer)).containsOnly(members);
  }

  private static void assertAllClose(ScriptedPeProcess... pes) {
    Stream.of(pes).forEach(pe -> pe.command.say("close"));
    Stream.of(pes).forEach(pe -> pe.command.finish().succeeded());
  }
}
