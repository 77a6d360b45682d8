package io.jshmem.launcher.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.launcher.pe.PeMain;
import io.jshmem.launcher.pe.ThreadsMain;
import io.jshmem.launcher.run.LaunchSpec.JvmOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class JvmCommandTest {
  private static final Path FOLDER = Path.of("/scratch/jshmem-1");

  @Test
  void aPeGetsItsFolderItsNumberTheSizeAndThenTheArguments() {
    assertThat(command(false, 1, 1))
        .contains("-Djshmem.spml=tcp", "-Djava.io.tmpdir=/scratch")
        .endsWith(PeMain.class.getName(), FOLDER.toString(), "1", "4", "-n", "a b");
  }

  @Test
  void threadsKeepTheProgramOffTheJvmsClassPath() {
    assertThat(command(true, 0, 4))
        .containsSequence("-cp", JvmCommand.ownClassPath(), ThreadsMain.class.getName())
        .endsWith("app.jar", "4", "false", "-n", "a b");
  }

  @Test
  void aCrowdedHostGetsTheSerialCollectorUnlessTheUserMayHaveChosenOne() {
    assertThat(command(false, 0, 1024)).contains("-XX:+UseSerialGC");
    assertThat(command(false, 0, 1024, "-XX:+UseZGC")).doesNotContain("-XX:+UseSerialGC");
    assertThat(command(false, 0, 1024, "@options")).doesNotContain("-XX:+UseSerialGC");
  }

  @Test
  void theUsersTemporaryFolderStays() {
    assertThat(command(false, 0, 1, "-Djava.io.tmpdir=/mine"))
        .filteredOn(option -> option.contains("tmpdir"))
        .containsExactly("-Djava.io.tmpdir=/mine");
  }

  @Test
  void onlyTheJvmOfTheChosenPeWaitsForADebuggerAndOnLoopback() {
    assertThat(command(false, 2, 1)).anyMatch(option -> option.endsWith("address=127.0.0.1:5005"));
    assertThat(command(false, 1, 1)).noneMatch(option -> option.contains("jdwp"));
    assertThat(command(true, 0, 1)).anyMatch(option -> option.contains("jdwp"));
  }

  private static List<String> command(boolean threads, int pe, int pesOnHost, String... options) {
    LaunchSpec spec =
        new LaunchSpec(
            4,
            threads,
            "Main",
            List.of("-n", "a b"),
            null,
            new JvmOptions(
                Map.of("jshmem.spml", "tcp"),
                List.of(options),
                List.of(PeJvmOption.debugger(2, 5005))),
            false);
    return JvmCommand.of(spec, FOLDER, pe, pesOnHost, "app.jar", List.of());
  }
}
