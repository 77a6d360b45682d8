package io.jshmem.itests;

import java.io.File;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs that lose hosts. {@link MajorityScenarios} has the steps, as they run inside a cluster. */
final class MajorityIT {
  @TempDir Path folder;

  @Test
  void ofThreeHostsTheMajorityKeepsTheLockAndWritesTheStore() {
    run("three", "a b c");
  }

  @Test
  void ofTwoHostsOneGoesOnOnlyWithTheOtherOrOnceThatIsKnownToBeGone() {
    run("two", "a b");
  }

  private void run(String scenario, String hosts) {
    Command steps =
        Command.of(
            Command.JAVA.toString(),
            Command.COMPILER,
            "-XX:-UsePerfData",
            "-Dcheckout=" + Command.CHECKOUT,
            "-Djava.io.tmpdir=" + folder,
            "-cp",
            Command.LAUNCHER_JAR + File.pathSeparator + Command.PROGRAMS,
            MajorityScenarios.class.getName(),
            scenario,
            folder.toString());
    Cluster.withFaults(hosts, steps).finish().succeeded();
  }
}
