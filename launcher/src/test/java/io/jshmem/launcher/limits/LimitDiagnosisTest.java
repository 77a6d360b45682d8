package io.jshmem.launcher.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The limits are read from a folder that stands in for /proc and /sys. */
final class LimitDiagnosisTest {
  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({
    "0::/pod/pe, pod/pids.max, pod/memory.max, pod/pe/memory.events",
    "'4:memory:/pod/pe\n8:pids:/pod', pids/pod/pids.max, memory/memory.limit_in_bytes, memory/memory.oom_control"
  })
  void theLimitsOfEitherVersionOfCgroupsAreFoundAboveTheOwnGroup(
      String groups, String tasks, String memory, String events) throws IOException {
    write("proc/self/cgroup", groups);
    write("proc/self/limits", "Max processes   4096   8192   processes");
    write("sys/fs/cgroup/" + tasks, "50");
    write("sys/fs/cgroup/" + memory, "268435456");
    write("sys/fs/cgroup/" + events, "oom_kill 0");
    LimitDiagnosis diagnosis = new LimitDiagnosis(new ResourceLimits(root));
    assertThat(diagnosis.explain("OutOfMemoryError: unable to create native thread"))
        .contains("(pids.max) is 50", "(ulimit -u) is 4096")
        .doesNotContain("memory.max");
    assertThat(diagnosis.ofProcess(137, "")).as("killed by somebody else").isEmpty();
    write("sys/fs/cgroup/" + events, "oom_kill 1");
    assertThat(diagnosis.ofProcess(137, "")).endsWith("(memory.max) is 256 MiB");
  }

  @Test
  void noLimitIsNamedThatIsNotSetOrHasNoPartInTheError() throws IOException {
    write(
        "proc/self/limits",
        "Max file size   1024   1024   bytes\nMax address space   unlimited   unlimited   bytes");
    assertThat(new LimitDiagnosis(new ResourceLimits(root)).explain("Map failed"))
        .isEqualTo("Map failed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Too many open files       | (ulimit -n) is 64
          Cannot run: error=24, x   | (ulimit -n) is 64
          File too large            | (ulimit -f) is 100 KiB
          Cannot allocate memory    | (ulimit -v) is 1024 MiB
          Could not reserve a heap  | (ulimit -v) is 1024 MiB
          """)
  void anErrorGetsTheOneLimitThatCanCauseIt(String error, String limit) throws IOException {
    assertThat(limited().explain(error))
        .startsWith(error + "; ")
        .endsWith(limit)
        .containsOnlyOnce("ulimit");
  }

  @Test
  void theCauseOfAnExceptionCountsToo() throws IOException {
    Throwable failure = new IllegalStateException("no heap", new IOException("File too large"));
    assertThat(limited().explain("cannot start", failure)).endsWith("(ulimit -f) is 100 KiB");
  }

  @Test
  void aLimitThatAPeHasNamedAlreadyIsNotRepeated() throws IOException {
    String explained = limited().explain("File too large");
    assertThat(limited().explain(explained)).isEqualTo(explained);
  }

  @Test
  void theSignalThatEndedAProcessPointsToItsLimit() throws IOException {
    assertThat(limited().ofProcess(128 + 24, "")).endsWith("(ulimit -t) is 5 s");
    assertThat(limited().ofProcess(128 + 11, "")).endsWith("(ulimit -v) is 1024 MiB");
    assertThat(limited().ofProcess(1, "")).isEmpty();
  }

  private LimitDiagnosis limited() throws IOException {
    write(
        "proc/self/limits",
        """
        Max cpu time        5            9            seconds
        Max file size       102400       unlimited    bytes
        Max open files      64           4096         files
        Max address space   1073741824   unlimited    bytes""");
    return new LimitDiagnosis(new ResourceLimits(root));
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), text + "\n");
  }
}
