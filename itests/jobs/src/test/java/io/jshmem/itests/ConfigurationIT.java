package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Parameters, their sources, and the selection that follows from them. */
final class ConfigurationIT {
  private static final String EXAMPLE = "examples/component/target";

  @TempDir Path folder;

  @Test
  void eachSourceWinsOverThoseBelowItAndInfoSaysSo() throws IOException {
    Path user =
        Files.writeString(
            Files.createDirectory(folder.resolve("jshmem")).resolve("jshmem.cfg"),
            "job.name=user\nmemheap=buddy\nlock=ticket\nwait.warn-after=9s\njob.secret=hunter2");
    Path given =
        Files.writeString(
            folder.resolve("given.cfg"), "job.name=given\nmemheap=buddy\nlock=^ticket");
    String info =
        Command.jshmem("info", "--config", given.toString(), "-p", " Job.Name =flag")
            .env("XDG_CONFIG_HOME", folder.toString())
            .env("JSHMEM_JOB_NAME", "env")
            .env("JSHMEM_MEMHEAP", "BestFit")
            .env("JSHMEM_HOME", "/x")
            .env("SHMEM_SYMMETRIC_SIZE", "20kk")
            .finish()
            .good();
    assertThat(info)
        .contains(
            "job.name = flag  (-p or the system property jshmem.job.name)",
            "memheap = BestFit  (the environment variable JSHMEM_MEMHEAP)",
            "lock = ^ticket  (" + given + ":3)",
            "Overrides " + user + ":3",
            "wait.warn-after = 9s  (" + user + ":4)",
            "memheap.size = 20k  (the environment variable SHMEM_SYMMETRIC_SIZE)",
            "lock.recursive = true  (default)",
            "job.secret = ********")
        .containsPattern("lock/ticket +priority 30 +excluded by lock=\\^ticket")
        .containsPattern("memheap/bestfit +priority 50 +can run, selected")
        .doesNotContain("hunter2");
  }

  @Test
  void consensusIsSelectedByTheFailuresThatAJobMustSurvive() {
    String survivor = "info -p job.size=2 -p job.on-failure=continue";
    assertThat(Command.jshmem(survivor.split(" ", -1)).finish().good())
        .containsPattern("consensus/fixed .* cannot run: .* needs job.on-failure=abort")
        .containsPattern("consensus/host .* can run, selected");
    String acrossHosts = survivor + " -p bootstrap.hazelcast.members=localhost";
    assertThat(Command.jshmem(acrossHosts.split(" ", -1)).finish().good())
        .containsPattern("consensus/host .* cannot run: .* needs bootstrap=local")
        .containsPattern("consensus/raft .* can run, selected");
  }

  @Test
  void aConfigFileReachesThePes() throws IOException {
    String text = "\uFEFFMemHeap = buddy\r\nmemheap.size=1.5m\r\n";
    Path file = Files.writeString(folder.resolve("job.cfg"), text);
    assertThat(Command.job("-n 1 --config " + file, Programs.class, "describe").finish().good())
        .isEqualTo("0 of 1 buddy 1572864 3\n");
  }

  @Test
  void anErrorStopsTheStartAndIsNamedOnce() throws IOException {
    Path file = Files.writeString(folder.resolve("job.cfg"), "log.debug=false\nmemheap = budy");
    assertThat(Command.job("-n 2 --config " + file, Programs.class, "describe").finish().failed(1))
        .containsOnlyOnce("job.cfg:2: bad value 'budy' for memheap: unknown component 'budy'")
        .hasLineCount(1);
  }

  @Test
  void theSecretIsRefusedOnACommandLine() {
    for (Command command :
        List.of(
            Command.jshmem("info", "-p", "Job.Secret=hunter2"),
            Command.job("-n 1 -J-Djshmem.job.secret=hunter2", Programs.class),
            Command.plain(
                List.of("job.name=" + " ".repeat(5000) + "a", "job.secret=hunter2"),
                Programs.class,
                "describe"))) {
      assertThat(command.finish().failed(1))
          .contains("job.secret is refused on a command line")
          .doesNotContain("hunter2");
    }
  }

  @Test
  void theSpecificationsVariablesWork() {
    Command.Result result =
        Command.job("-n 2", Programs.class, "describe")
            .env("SHMEM_VERSION", "")
            .env("SHMEM_DEBUG", "0")
            .env("SHMEM_SYMMETRIC_SIZE", "3.1M")
            .finish();
    assertThat(result.out()).contains("0 of 2 bestfit 3250624 6");
    assertThat(result.failed(0))
        .containsOnlyOnce("(OpenSHMEM 1.6)")
        .contains("PE 1: memheap: bestfit has priority 50");
    assertThat(
            Command.job("-n 2", Programs.class, "describe")
                .env("SHMEM_INFO", "1")
                .finish()
                .failed(0))
        .containsOnlyOnce("SHMEM_SYMMETRIC_SIZE");
  }

  @Test
  void reentryThrowsIfLocksAreNotRecursive() {
    assertThat(Command.job("-n 1 -p lock.recursive=No", Programs.class, "reenter").finish().good())
        .contains("lock.recursive is false");
  }

  @Test
  void aJarDroppedInAFolderIsAComponent() throws IOException {
    Files.copy(
        Command.CHECKOUT.resolve(EXAMPLE + "/firstfit.jar"),
        Files.createDirectories(folder.resolve("jshmem/components")).resolve("mine (1).JAR"));
    assertThat(
            Command.job("-n 2 -p memheap.firstfit.priority=99", Programs.class, "describe")
                .env("XDG_CONFIG_HOME", folder.toString())
                .finish()
                .good())
        .contains("0 of 2 firstfit", "1 of 2 firstfit");
  }

  @Test
  void aComponentThatCannotRunIsSkippedUnlessAskedForAlone() {
    String options =
        "-n 1 -p component.path="
            + EXAMPLE
            + " -p memheap.firstfit.largest=1m -p memheap.firstfit.priority=99";
    assertThat(Command.job(options, Programs.class, "describe").finish().good())
        .contains("bestfit");
    assertThat(
            Command.job(options + " -p memheap=firstfit", Programs.class, "describe")
                .finish()
                .failed(1))
        .contains("firstfit cannot run: memheap.size is past memheap.firstfit.largest");
  }

  @Test
  void aJarThatIsNoComponentIsNamed() throws IOException {
    Files.writeString(folder.resolve("broken.jar"), "no zip");
    assertThat(Command.jshmem("info", "-p", "component.path=" + folder).finish().failed(1))
        .contains("cannot install the component " + folder.resolve("broken.jar"));
  }
}
