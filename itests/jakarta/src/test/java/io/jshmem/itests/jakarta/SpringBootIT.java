package io.jshmem.itests.jakarta;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example's executable jar, in which jshmem's own jars are nested. */
final class SpringBootIT {
  private record Instance(Process process, Output output) {
    void visit(int expected) throws Exception {
      int mark = output.mark();
      process.getOutputStream().write('\n');
      process.getOutputStream().flush();
      assertThat(output.await(mark, "visit ")).isEqualTo("visit " + expected);
    }
  }

  private final String job = "visits-" + UUID.randomUUID();
  private final List<Process> started = new ArrayList<>();
  @TempDir Path temporary;

  @AfterEach
  void stop() throws InterruptedException {
    for (Process process : started) {
      process.destroyForcibly().waitFor();
    }
  }

  @Test
  void theCountOutlivesTheInstanceThatBeganIt() throws Exception {
    Instance first = start();
    first.visit(1);
    Instance second = start();
    second.visit(2);
    first.process.destroyForcibly().waitFor();
    second.visit(3);
    second.process.getOutputStream().close();
    assertThat(second.process.waitFor(Duration.ofMinutes(1))).isTrue();
    assertThat(second.process.exitValue()).isZero();
  }

  private Instance start() throws IOException {
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "@" + Example.JVM_OPTIONS,
            "-Djava.io.tmpdir=" + temporary,
            "-Djshmem.job.name=" + job,
            "-jar",
            Example.FOLDER.resolveSibling("spring-boot/target/visits.jar").toString());
    command.environment().put("JDK_JAVA_OPTIONS", Example.QUICK_START);
    Process process = command.redirectErrorStream(true).start();
    started.add(process);
    return new Instance(process, new Output(process));
  }
}
