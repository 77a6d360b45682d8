package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.FreedSource;
import io.jshmem.itests.programs.Programs;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Whole jobs over the tcp transport, on loopback. */
final class TcpIT {
  @TestFactory
  Stream<DynamicNode> everyScenarioPasses() {
    return Command.ifThoroughAlso(
            Stream.of(Map.entry(2, " --threads")),
            Stream.of(
                Map.entry(3, ""), Map.entry(2, " -p atomic=basic -p spml.tcp.tls=true --threads")))
        .map(job -> ScenarioJob.run(job.getKey(), "-p spml=tcp" + job.getValue()));
  }

  @Test
  void aPutNeverSendsWhatTakesThePlaceOfItsFreedSource() {
    assertThat(Command.job("-n 2 --threads -p spml=tcp", FreedSource.class).finish().good())
        .isEqualTo("first wrong byte: -1\n");
  }

  @Test
  void tourRunsWithTlsAndSoftwareAtomics() {
    assertThat(
            Command.jshmem(
                    "run",
                    "-n",
                    "2",
                    "-p",
                    "spml=tcp",
                    "-p",
                    "spml.tcp.tls=true",
                    "-p",
                    "atomic=basic",
                    Cluster.TOUR)
                .finish()
                .good())
        .isEqualTo("tour ok 2\n");
  }

  @Test
  @Tag("thorough")
  void wordCountCountsAsOverSharedMemory() {
    assertThat(
            Command.jshmem("run", "-n", "3", "-p", "spml=tcp", "examples/WordCount.java", "LICENSE")
                .finish()
                .good())
        .isEqualTo(Cluster.wordsOfTheLicence());
  }

  @Test
  @Tag("thorough")
  void transfersAndMessagesPassTwoGibibytesThroughSmallBuffers() {
    assertThat(
            Command.job(
                    "-n 2 -p spml=tcp -p memheap.size=2.1g -J -Xmx64m -J -XX:MaxDirectMemorySize=2100m",
                    Programs.class,
                    "huge")
                .finish()
                .good())
        .isEqualTo("2147487744 9\n");
  }
}
