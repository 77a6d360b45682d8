package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.rdma.PeerDeath;
import io.jshmem.itests.rdma.Signals;
import io.jshmem.itests.scenarios.DoublesScenarios;
import io.jshmem.itests.scenarios.IntsScenarios;
import io.jshmem.itests.scenarios.LongsScenarios;
import io.jshmem.itests.scenarios.Scenarios;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** The rdma transport, over UCX's tcp. */
final class RdmaIT {
  private static final String TOUR = "itests/jobs/src/test/resources/Tour.java";

  @TestFactory
  Stream<DynamicNode> everyScenarioPasses() {
    requireUcx();
    return Command.ifThoroughAlso(
            Stream.of(Map.entry(2, "")), Stream.of(Map.entry(3, " -p atomic=basic --threads")))
        .map(
            job -> ScenarioJob.run(job.getKey(), "-p spml=rdma" + job.getValue(), RdmaIT::overTcp));
  }

  @Test
  @Tag("thorough")
  void wordCountCountsAsOverSharedMemory() {
    requireUcx();
    String[] job = {"-n", "3", "examples/WordCount.java", "LICENSE", "pom.xml"};
    assertThat(run("rdma", job)).isEqualTo(run("shm", job)).hasLineCount(10);
  }

  /** The benchmark's stand-in for a card makes UCX perform them, here on its shared memory. */
  @Test
  void theCardCanPerformEveryAtomic(@TempDir Path folder) {
    Command.requireTool(
        "gcc and UCX's headers",
        "sh",
        "-c",
        "echo '#include <ucp/api/ucp.h>' | gcc -E - >/dev/null");
    String library = folder.resolve("card.so").toString();
    Command.of(
            "gcc",
            "-shared",
            "-fPIC",
            "benchmarks/open-mpi/ucx_memory.c",
            "-o",
            library,
            "-Wl,--no-as-needed",
            "-lucp")
        .finish()
        .good();
    String options =
        "-n 2 -p spml=rdma -p atomic=card -p memheap.private-size=16m -p spml.rdma.library="
            + library
            + " -J -Dscenarios=.*[aA]tomic.*|fetchSet.*";
    assertThat(
            Command.job(
                    options,
                    Scenarios.class,
                    IntsScenarios.class.getName(),
                    DoublesScenarios.class.getName(),
                    LongsScenarios.class.getName())
                .env("UCX_TLS", "sm,self")
                .finish()
                .good())
        .hasLineCount(10);
  }

  @Test
  void theJvmKeepsItsSignalsWhateverTheEnvironmentSays() {
    requireUcx();
    assertThat(
            overTcp(Command.job("-n 2 -p spml=rdma", Signals.class))
                .env("UCX_ERROR_SIGNALS", "SEGV")
                .finish()
                .good())
        .isEqualTo("rdma 20\n");
  }

  @Test
  void aPeSurvivesAPeerThatDiesWithRequestsUnderWay() {
    requireUcx();
    Command job = Command.job("-n 2 -p spml=rdma -p job.on-failure=continue", PeerDeath.class);
    assertThat(overTcp(job).finish().succeeded()).isEqualTo("survived\n");
  }

  @Test
  void aSettingThatUcxRefusesEndsTheJobWithTheCure() {
    requireUcx();
    Command.Result result =
        Command.jshmem("run", "-n", "2", "-p", "spml=rdma", "-p", "spml.rdma.transports=none", TOUR)
            .finish();
    assertThat(result.status()).isNotZero();
    assertThat(result.err()).contains("UCX could not start", "spml.rdma.transports");
  }

  private static void requireUcx() {
    Command.requireUcx();
  }

  private static Command overTcp(Command command) {
    return command.env("UCX_TLS", "tcp").env("UCX_NET_DEVICES", "lo");
  }

  private static String run(String transport, String... arguments) {
    return overTcp(
            Command.of(arguments)
                .within("bin/jshmem", "run", "-J", Command.COMPILER, "-p", "spml=" + transport))
        .finish()
        .good();
  }
}
