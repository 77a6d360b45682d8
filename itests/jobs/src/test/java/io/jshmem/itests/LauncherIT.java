package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code jshmem run} does for a job that goes well, as processes and as threads. */
final class LauncherIT {
  @TempDir Path folder;

  @ParameterizedTest
  @MethodSource("tourSizes")
  void theTourPasses(String options) {
    List<String> arguments = new ArrayList<>(List.of(("run " + options).split(" ", -1)));
    arguments.add("itests/jobs/src/test/resources/Tour.java");
    assertThat(Command.jshmem(arguments.toArray(String[]::new)).finish().good())
        .isEqualTo("tour ok " + arguments.get(2) + "\n");
  }

  static Stream<String> tourSizes() {
    return Command.ifThoroughAlso(
        Stream.of("-n 1", "-n 5", "-n 8 --threads"), Stream.of("-n 2", "-n 8", "-n 1 --threads"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-n 3", "-n 3 --threads"})
  void outputArrivesInWholeLinesAndNoneIsLost(String options) {
    Command.Result result =
        Command.job(options, Programs.class, "chatter")
            .within("sh", "-c", "\"$@\" 2>&1", "-")
            .finish();
    int[] lines = new int[3];
    result
        .good()
        .lines()
        .forEach(
            line -> {
              String[] words = line.split(" ", -1);
              assertThat(words).hasSize(3);
              assertThat(words[2]).hasSize(Integer.parseInt(words[1]) % 500 == 1 ? 200_000 : 10);
              lines[Integer.parseInt(words[0])]++;
            });
    assertThat(lines).containsOnly(2000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-n 2", "-n 2 --threads"})
  void linesAreTaggedOnRequestAndUnfinishedOnesStayApart(String options) {
    assertThat(
            Command.job(options + " --tag-output", Programs.class, "unfinished")
                .finish()
                .good()
                .lines())
        .containsExactlyInAnyOrder("[0] end of 0", "[1] end of 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-n 2", "-n 2 --threads"})
  void inputGoesToPeZero(String options) {
    assertThat(
            Command.job(options, Programs.class, "input")
                .input("é\n")
                .env("LC_ALL", "C.UTF-8")
                .finish()
                .good()
                .lines())
        .containsExactlyInAnyOrder("0 read é", "1 read ");
  }

  @Test
  void aReaderThatGoesAwayEndsTheJob() {
    assertThat(
            Command.job("-n 2", Programs.class, "chatter")
                .within(
                    "bash",
                    "-c",
                    "\"$@\" 2>/dev/null | head -1 >/dev/null; echo ${PIPESTATUS[0]}",
                    "-")
                .finish()
                .good())
        .isEqualTo("141\n");
  }

  @Test
  void outputThatCannotBeWrittenIsAFailure() {
    assertThat(
            Command.job("-n 2", Programs.class, "unfinished")
                .within("sh", "-c", "\"$@\" >/dev/full", "-")
                .finish()
                .failed(1))
        .contains("cannot write the output");
  }

  @Test
  void argumentsAndJvmOptionsArriveAsText() {
    assertThat(
            Command.job(
                    "-n 1 -J-Dprobe=a=b -J -XX:+UseParallelGC",
                    Programs.class,
                    "arguments",
                    "-n",
                    "$(a) b;",
                    "",
                    "@pom.xml",
                    "--help",
                    "*")
                .finish()
                .good())
        .isEqualTo("[arguments, -n, $(a) b;, , @pom.xml, --help, *]a=b\n");
  }

  @Test
  void aJarRuns() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Main-Class", Programs.class.getName());
    Path jar = folder.resolve("my app.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    assertThat(
            Command.jshmem("run", "-n", "1", "-cp", Command.PROGRAMS, jar.toString(), "unfinished")
                .finish()
                .good())
        .isEqualTo("end of 0");
  }

  @Test
  void aSourceFileUsesTheVectorApiWithNoOptionAndNoWarning() throws IOException {
    Path main =
        Files.writeString(
            folder.resolve("Lanes.java"),
            """
            import jdk.incubator.vector.IntVector;
            void main() { IO.println(IntVector.broadcast(IntVector.SPECIES_128, 3).mul(2)); }
            """);
    assertThat(Command.jshmem("run", "-n", "1", main.toString()).finish().good())
        .isEqualTo("[6, 6, 6, 6]\n");
  }

  @Test
  void aCompileErrorIsShownOnce() throws IOException {
    Path main = Files.writeString(folder.resolve("Bad.java"), "void main() { int x = nothing; }");
    assertThat(Command.jshmem("run", "-n", "3", main.toString()).finish().failed(1))
        .containsOnlyOnce("cannot find symbol")
        .contains("Bad.java:1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          run -n 2 no.Such                | 1 | the class no.Such is not on the class path
          rnu                             | 2 | jshmem --help
          bench --rows nothing            | 1 | no row matches nothing
          """)
  void aMistakeGetsOneMessage(String arguments, int status, String message) {
    assertThat(Command.jshmem(arguments.split(" ", -1)).finish().failed(status))
        .containsOnlyOnce(message)
        .doesNotContain("\tat ");
  }

  @Test
  void jobsRunSideBySideEvenUnderOneName() {
    List<Command> jobs =
        Stream.generate(() -> Command.job("-n 2 --name a/../b", Programs.class, "describe").start())
            .limit(3)
            .toList();
    assertThat(jobs.stream().map(Command::finish).toList())
        .allSatisfy(
            result ->
                assertThat(result.good().lines())
                    .containsExactlyInAnyOrder(
                        "0 of 2 bestfit 268435456 6", "1 of 2 bestfit 268435456 6"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-n 3", "-n 3 --threads"})
  void initNestsAndWorksAgainAfterTheLastClose(String options) {
    assertThat(Command.job(options, Programs.class, "rejoin").finish().good())
        .isEqualTo("3\n".repeat(9));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-n 3", "-n 3 --threads"})
  void aProgramThatReturnsWithoutClosingHasLeftInGoodOrder(String options) {
    assertThat(Command.job(options, Programs.class, "never-closes").finish().good())
        .isEqualTo("5\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-n 2", "-n 2 --threads"})
  void whatWasSentOutlivesItsSender(String options) {
    assertThat(Command.job(options, Programs.class, "leaves-messages").finish().good())
        .isEqualTo("ok\nok\n");
  }

  @Test
  void threadsHaveTheirOwnStatics() {
    assertThat(Command.job("-n 3 --threads", Programs.class, "statics").finish().good().lines())
        .containsExactlyInAnyOrder("0 has 0", "1 has 1", "2 has 2");
  }

  @Test
  void aThreadThatExitsAfterClosingDoesNotCutTheOthersShort() {
    assertThat(Command.job("-n 3 --threads", Programs.class, "exits").finish().good().lines())
        .containsExactlyInAnyOrder("done 0", "done 1", "done 2");
  }

  @Test
  void aThreadThatExitsWithAFailureAfterOthersWithSuccessGivesTheStatus() {
    assertThat(
            Command.job("-n 3 --threads", Programs.class, "exits", "last-fails").finish().failed(5))
        .contains("PE 2 ended with status 5");
  }

  @Test
  void withNoLauncherItIsAJobOfOne() {
    assertThat(Command.plain(List.of(), Programs.class, "describe").finish().good())
        .isEqualTo("0 of 1 bestfit 268435456 3\n");
  }

  @Test
  void benchPrintsItsRows() {
    assertThat(
            Command.jshmem("bench", "--shrink", "1000", "--rows", "get_8b|message_window")
                .finish()
                .good())
        .matches("get_8b +[\\d.]+ ns +[\\d.]+ B\nmessage_window .*\n");
  }

  @Test
  void smallOperationsAllocateNothing() {
    assertThat(Command.job("-n 2 " + Command.OPTIMIZED, Programs.class, "garbage").finish().good())
        .isEqualTo("0\n0\n");
  }
}
