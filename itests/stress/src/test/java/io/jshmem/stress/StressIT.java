package io.jshmem.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.p2p.envelope.MessageRaces;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the jcstress tests of this module, briefly. {@code -Dstress.millis} sets how long each
 * iteration takes.
 */
final class StressIT {
  @TempDir Path folder;

  @ParameterizedTest
  @MethodSource("compilers")
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  void noForbiddenOutcomeIsSeen(String compiler) throws IOException, InterruptedException {
    Path log = folder.resolve("log");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                classPath(),
                "org.openjdk.jcstress.Main"));
    command.addAll(
        List.of(
            "-v",
            "-m",
            "quick",
            "-f",
            "1",
            "-fsm",
            "1",
            "-iters",
            "2",
            "-time",
            System.getProperty("stress.millis", Boolean.getBoolean("thorough") ? "500" : "200"),
            "-sc",
            "false",
            "-af",
            "NONE",
            "-hs",
            "512"));
    command.addAll(
        List.of(
            "-jvmArgs",
            compiler
                + " --enable-native-access=ALL-UNNAMED -XX:-UsePerfData -Djava.io.tmpdir="
                + folder));
    Process stress =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      int status = stress.waitFor();
      String report = Files.readString(log);
      assertThat(status).as(report).isZero();
      assertThat(report).contains("Failed tests: No matches.", "Error tests: No matches.");
      for (Class<?> test :
          Stream.of(Orderings.class, WakeUps.class, MessageRaces.class)
              .flatMap(suite -> Stream.of(suite.getClasses()))
              .toList()) {
        assertThat(report).contains("[OK] " + test.getCanonicalName());
      }
    } finally {
      stress.descendants().forEach(ProcessHandle::destroyForcibly);
      stress.destroyForcibly();
    }
  }

  /**
   * jcstress lists each folder of it, and fails on this module's empty one, which was never made.
   */
  private static String classPath() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(entry -> new File(entry).exists())
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** The first shuffles what the JIT may reorder; interpreted code races in yet other ways. */
  static Stream<String> compilers() {
    return Stream.of("-XX:+UnlockDiagnosticVMOptions -XX:+StressLCM -XX:+StressGCM", "-Xint")
        .limit(Boolean.getBoolean("thorough") ? 2 : 1);
  }
}
