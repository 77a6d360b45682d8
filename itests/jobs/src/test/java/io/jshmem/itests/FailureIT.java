package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.Endings;
import io.jshmem.itests.programs.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * However a job goes wrong, it ends, says why, and leaves nothing behind, which {@link Command}
 * checks.
 */
final class FailureIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -n 3           | throw            | barrier     | 1  | PE 2 failed: java.lang.IllegalStateException: planted
          -n 3           | throw            | flag        | 1  | PE 2 failed: java.lang.IllegalStateException: planted
          -n 3 --threads | throw            | barrier     | 1  | PE 2 failed: java.lang.IllegalStateException: planted
          -n 2           | throw-in-thread  | sleep       | 1  | PE 1 failed in the thread "helper"
          -n 2 --threads | throw-in-thread  | lock        | 1  | PE 1 failed in the thread "helper"
          -n 3           | exit-7           | barrier     | 7  | PE 2 ended with status 7
          -n 3 --threads | exit-7           | barrier     | 7  | PE 2 ended with status 7
          -n 2           | halt-9           | receive     | 9  | PE 1 ended with status 9
          -n 2           | close-and-exit-3 | barrier     | 3  | PE 1 ended with status 3
          -n 2           | exit-0           | flag        | 1  | PE 1 has ended without closing its Shmem
          -n 2 --threads | exit-0           | flag        | 1  | PE 1 has ended without closing its Shmem
          -n 3           | leave            | barrier     | 1  | PE 2 has left the job
          -n 2 --threads | leave            | lock        | 1  | which PE 1 holds
          -n 2           | leave            | receive     | 1  | PE 1 has left the job, while PE 0 waits for a message from PE 1 with tag 5
          -n 2           | leave            | probe       | 1  | PE 1 has left the job
          -n 2           | leave            | send        | 1  | waits for PE 1 to receive 0 bytes with tag 5
          -n 2           | leave            | receive-any | 1  | whose other PEs are all gone
          """)
  void theFirstCauseIsNamedOnceWithItsStatus(
      String options, String ending, String wait, int status, String message) {
    assertThat(Command.job(options, Endings.class, ending, wait).finish().failed(status))
        .containsOnlyOnce(message);
  }

  @ParameterizedTest
  @CsvSource({
    "-n 3, 0, barrier",
    "-n 3, 42, sleep",
    "-n 2, 0, lock",
    "-n 3 --threads, 42, flag",
    "-n 3 --threads, 0, sleep"
  })
  void aGlobalExitGivesItsStatusWhereverTheOthersAre(String options, int status, String wait) {
    Command.Result result = Command.job(options, Endings.class, "global-" + status, wait).finish();
    assertThat(result.failed(status)).isEmpty();
    assertThat(result.out()).hasLineCount(Integer.parseInt(options.substring(3, 4)));
  }

  @ParameterizedTest
  @CsvSource({"-n 3, KILL, 137", "-n 3, TERM, 143", "-n 3, INT, 130", "-n 3 --threads, KILL, 137"})
  void aSignalToTheLauncherLeavesNothing(String options, String signal, int status) {
    // A build that was started in the background passes SIGINT on as ignored.
    try (Command job =
        Command.job(options, Endings.class, "sleep", "barrier")
            .within("env", "--default-signal=INT")
            .start()) {
      job.awaitLines(3);
      job.signal(signal);
      assertThat(job.finish().failed(status))
          .matches("(jshmem: when the job was stopped:\n(  PE .*\n)+)?");
    }
  }

  @Test
  void aLauncherThatIsKilledWhileItStartsLeavesNothing() {
    try (Command job = Command.job("-n 2", Endings.class, "sleep", "barrier").start()) {
      job.awaitChildren(2);
      job.signal("KILL");
      job.finish().failed(137);
    }
  }

  @Test
  void aKilledPeIsNamed() {
    try (Command job = Command.job("-n 3", Endings.class, "sleep", "flag").start()) {
      ProcessHandle.of(
              job.awaitLines(3).stream()
                  .filter(line -> line.startsWith("1 "))
                  .mapToLong(line -> Long.parseLong(line.substring(2)))
                  .findFirst()
                  .orElseThrow())
          .orElseThrow()
          .destroyForcibly();
      assertThat(job.finish().failed(137)).contains("PE 1 ended with status 137 (SIGKILL");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"-n 3", "-n 3 --threads"})
  void aPeThatNeverJoinsIsNotWaitedFor(String options) {
    assertThat(
            Command.job(
                    options, Programs.class, "one-skips-init", folder.resolve("claim").toString())
                .finish()
                .failed(1))
        .contains("ended without calling Shmem.init()");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "barrier | barrier on the world team; missing: PE 2",
        "lock | the lock of allocation 2, which PE 2 holds",
        "flag | element 0 of allocation 1 (1 longs) to be EQ 1; it is 0",
        "receive | a message from PE 2 with tag 5"
      })
  void aLongWaitSaysWhatItWaitsFor(String wait, String message) {
    try (Command job =
        Command.job("-n 3 --threads -p wait.warn-after=200ms", Endings.class, "sleep", wait)
            .start()) {
      job.awaitError(" s for " + message);
      job.handle().destroy();
      assertThat(job.finish().err()).containsPattern("jshmem: PE \\d: has waited \\d");
    }
  }

  @ParameterizedTest
  @CsvSource({"halt-9, 9, 1, has ended without closing", "global-42, 42, 42, ''"})
  void withNoLauncherAnEndReachesThePeers(String ending, int own, int others, String message) {
    try (Command first = pe(0, List.of(), Endings.class, ending, "flag").start()) {
      pe(1, List.of(), Endings.class, ending, "flag").finish().failed(own);
      assertThat(first.finish().failed(others)).contains(message);
    }
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "memheap=buddy | PE 1 has memheap=buddy (-p or the system property jshmem.memheap) but PE 0 has memheap=bestfit (by priority)",
        "job.size=3 | job.size=3",
        "memheap.directory=/no/such | PE 1 cannot start: cannot create a heap in /no/such"
      })
  void pesThatDisagreeOrCannotStartAllSayWhy(String parameter, String message) {
    try (Command first = pe(0, List.of(), Programs.class, "describe").start()) {
      assertThat(pe(1, List.of(parameter), Programs.class, "describe").finish().failed(1))
          .contains(message);
      assertThat(first.finish().failed(1)).contains(message);
    }
  }

  @Test
  void aTakenNumberAndAMissingPeAreNamedAndAKilledJobHarmsNoOther() throws IOException {
    try (Command first = pe(0, List.of(), Programs.class, "describe").start()) {
      Command.await(
          () -> Stream.of(folder.toFile().listFiles()).anyMatch(file -> file.length() > 0));
      assertThat(pe(0, List.of(), Programs.class, "describe").finish().failed(1))
          .contains("PE 0 of the job '../x y' is already running");
      first.handle().destroyForcibly();
      first.handle().onExit().join();
    }
    assertThat(
            pe(1, List.of("job.join-timeout=200ms"), Programs.class, "describe").finish().failed(1))
        .contains("PEs [0] of the job", "job.join-timeout");
    try (Command first =
        pe(0, List.of(), Programs.class, "describe").env("JSHMEM_JOB_SECRET", "hunter2").start()) {
      assertThat(
              pe(1, List.of(), Programs.class, "describe")
                  .env("JSHMEM_JOB_SECRET", "hunter2")
                  .finish()
                  .good())
          .startsWith("1 of 2");
      assertThat(first.finish().good()).startsWith("0 of 2");
    }
    assertThat(folder).isEmptyDirectory();
  }

  private Command pe(int number, List<String> more, Class<?> program, String... arguments) {
    List<String> parameters =
        new ArrayList<>(
            List.of(
                "job.name=../x y",
                "job.size=2",
                "job.pe=" + number,
                "bootstrap.local.directory=" + folder));
    parameters.addAll(more);
    return Command.plain(parameters, program, arguments);
  }
}
