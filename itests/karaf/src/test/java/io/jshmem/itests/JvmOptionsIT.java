package io.jshmem.itests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server whose JVM lacks an option. */
final class JvmOptionsIT {
  @Test
  void theContainersLogNamesTheOption(@TempDir Path storage) throws Exception {
    Process jvm =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "--illegal-native-access=deny",
                "-XX:TieredStopAtLevel=1",
                "-Dcheckout=" + System.getProperty("checkout"),
                "-cp",
                System.getProperty("java.class.path"),
                EquinoxServer.class.getName(),
                storage.toString())
            .redirectErrorStream(true)
            .start();
    assertThat(new String(jvm.getInputStream().readAllBytes(), UTF_8))
        .contains("jshmem needs this JVM option: --enable-native-access=ALL-UNNAMED");
    assertThat(jvm.waitFor()).isZero();
  }
}
