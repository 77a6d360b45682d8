package io.jshmem.bootstrap.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.spi.Job;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileRendezvousTest {
  private static final Map<String, Object> FIRST_OF_TWO =
      Map.of("pe", 0, "size", 2, "outlivesFailures", false, "joinTimeout", Duration.ofSeconds(9));

  @Test
  void aPeThatIsInterruptedAsItEntersLeavesNoFile(@TempDir Path folder) {
    Job job =
        (Job)
            Proxy.newProxyInstance(
                Job.class.getClassLoader(),
                new Class<?>[] {Job.class},
                (_, method, _) -> FIRST_OF_TWO.get(method.getName()));
    assertThatThrownBy(
            () -> {
              Thread.currentThread().interrupt();
              try (var rendezvous = FileRendezvous.join(job, folder.resolve("roster"))) {
                rendezvous.exchange(Map.of());
              } finally {
                Thread.interrupted();
              }
            })
        .hasMessageContaining("interrupted while waiting for PEs [1]");
    assertThat(folder).isEmptyDirectory();
  }
}
