package io.jshmem.itests;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs that lose hosts. {@link MajorityScenarios} has the steps, as they run inside a cluster. */
final class MajorityIT {
  @TempDir Path folder;

  @Test
  void ofThreeHostsTheMajorityKeepsTheLockAndWritesTheStore() {
    run("a b c", MajorityScenarios.class.getName(), "three");
  }

  @Test
  void ofTwoHostsOneGoesOnOnlyWithTheOtherOrOnceThatIsKnownToBeGone() {
    run("a b", MajorityScenarios.class.getName(), "two");
  }

  @Test
  void anOpenJobServesWithAMajorityOfItsListedHostsAndLosesNothing() {
    run("a b c d", OpenJobScenario.class.getName());
  }

  private void run(String hosts, String... program) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Command.JAVA.toString(),
                Command.COMPILER,
                "-XX:-UsePerfData",
                "-Dcheckout=" + Command.CHECKOUT,
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                Command.LAUNCHER_JAR + File.pathSeparator + Command.PROGRAMS));
    command.addAll(List.of(program));
    command.add(folder.toString());
    Cluster.withFaults(hosts, new Command(command)).finish().succeeded();
  }
}
