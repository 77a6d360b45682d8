package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.ClusterPrograms;
import io.jshmem.itests.programs.Endings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code jshmem exec} on one host. The real launchers listen widely, so they get a namespace. */
final class ExecIT {
  /** Starts a command twice at once, with another last argument each time. */
  private static final String TWICE = "\"$@\" 1 & \"$@\" 10 && wait $!";

  private static final String[] TWO_JOBS = {"0 of 2: 2", "1 of 2: 2", "0 of 2: 20", "1 of 2: 20"};

  @Test
  void theTourAndWordCountRunUnderMpirun() {
    assertThat(isolated(mpirun(3, Command.jshmem("exec", Cluster.TOUR))).good())
        .isEqualTo("tour ok 3\n");
    assertThat(
            isolated(mpirun(2, Command.jshmem("exec", "examples/WordCount.java", "LICENSE")))
                .good())
        .isEqualTo(Cluster.wordsOfTheLicence());
  }

  @Test
  void twoJobsOfMpirunDoNotMix() {
    // Open MPI 4 itself fails now and then if two create its top folder at once.
    String apart =
        "TMPDIR=~ OMPI_MCA_orte_tmpdir_base=~/1 \"$@\" 1 & TMPDIR=~ OMPI_MCA_orte_tmpdir_base=~/2 \"$@\" 10 && wait $!";
    Command job = mpirun(2, Cluster.exec(ClusterPrograms.class, "mark"));
    assertThat(isolated(job.within("bash", "-c", apart, "-")).good().lines())
        .containsExactlyInAnyOrder(TWO_JOBS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"job.name = shop", "job.size = 1\r\njob.pe = 0"})
  void aConfigFileMaySayWhichPeItIs(String text, @TempDir Path folder) throws IOException {
    Path config = Files.writeString(folder.resolve("job.cfg"), text);
    Path main =
        Files.writeString(
            folder.resolve("Who.java"),
            "void main() { try (var shmem = io.jshmem.Shmem.init()) { IO.println(shmem.myPe()); } }");
    assertThat(
            isolated(Command.jshmem("exec", "--config", config.toString(), main.toString())).good())
        .isEqualTo("0\n");
  }

  @Test
  void aFailingPeFailsMpirun() {
    assertThat(isolated(mpirun(2, Cluster.exec(Endings.class, "throw", "barrier"))).failed(1))
        .contains("jshmem: PE 1 failed: java.lang.IllegalStateException: planted");
  }

  @Test
  void aCompileErrorIsShownOnceUnderMpirun(@TempDir Path folder) throws IOException {
    Path main = Files.writeString(folder.resolve("Bad.java"), "void main() { int x = nothing; }");
    assertThat(isolated(mpirun(2, Command.jshmem("exec", main.toString()))).failed(1))
        .containsOnlyOnce("cannot find symbol");
  }

  @Tag("system")
  @Test
  void twoJobsOfSrunDoNotMix() {
    Command job = Cluster.exec(ClusterPrograms.class, "mark").within("srun", "--quiet", "-n", "2");
    assertThat(besideSlurm(job.within("bash", "-c", TWICE, "-")).good().lines())
        .containsExactlyInAnyOrder(TWO_JOBS);
  }

  @Tag("system")
  @Test
  void aFailingPeFailsSrunAndEndsTheOthers() {
    Command job = Cluster.exec(Endings.class, "exit-7", "barrier").within("srun", "-n", "2");
    assertThat(besideSlurm(job).failed(7)).contains("jshmem: PE 1 ended with status 7");
  }

  @Test
  void twoJobsOfAPmiLauncherThatNamesNeitherDoNotMix() {
    String hydra =
        "export PMI_SIZE=2 MPI_LOCALNRANKS=2; PMI_RANK=0 \"$@\" & PMI_RANK=1 \"$@\" && wait $!";
    Command job =
        Cluster.exec(ClusterPrograms.class, "mark")
            .within("sh", "-c", "\"$@\"; exit $?", "a-users-wrapper")
            .within("bash", "-c", hydra, "-");
    assertThat(job.within("bash", "-c", TWICE, "-").finish().good().lines())
        .containsExactlyInAnyOrder(TWO_JOBS);
  }

  @Test
  void aJobAcrossHostsSaysAtOnceWhatToSet() {
    assertThat(
            Cluster.exec(ClusterPrograms.class, "mark", "1")
                .env("OMPI_COMM_WORLD_RANK", "1")
                .env("OMPI_COMM_WORLD_SIZE", "2")
                .env("OMPI_COMM_WORLD_LOCAL_SIZE", "1")
                .env("PMIX_NAMESPACE", "4711")
                .finish()
                .failed(1))
        .contains("set bootstrap.hazelcast.members");
  }

  @Test
  void inAShellOfSlurmTheGivenNumberCounts() {
    assertThat(
            Command.jshmem("exec", "-p", "job.pe=3", "-p", "job.size=2", Cluster.TOUR)
                .env("SLURM_STEP_NUM_TASKS", "1")
                .env("SLURM_PROCID", "0")
                .finish()
                .failed(1))
        .contains("job.pe is 3 but job.size is 2");
  }

  private static Command mpirun(int pes, Command command) {
    Command.requireTool("Open MPI", "mpirun", "--version");
    return command.within(
        "mpirun", "--oversubscribe", "--bind-to", "none", "-np", Integer.toString(pes));
  }

  private static Command.Result besideSlurm(Command command) {
    Command.requireTool(
        "Slurm", "sh", "-c", "PATH=$PATH:/usr/sbin; command -v srun && slurmd -V && slurmctld -V");
    return isolated(command.within("bash", Cluster.resource("slurm.sh")));
  }

  private static Command.Result isolated(Command command) {
    return Cluster.beside("", command).finish();
  }
}
