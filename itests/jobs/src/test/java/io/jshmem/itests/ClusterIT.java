package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.ClusterPrograms;
import io.jshmem.itests.programs.Endings;
import io.jshmem.itests.programs.LargeJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs across network namespaces that share no memory, started through a real sshd. */
final class ClusterIT {
  private static final String SECRET = "JSHMEM_JOB_SECRET";

  @Test
  void sixPesOnThreeHostsMixShmAndTcpAndAllAddToOneWord() {
    assertThat(
            Cluster.beside(
                    "a b c", Command.job("-n 6 --hosts a,b:2,c", ClusterPrograms.class, "add"))
                .finish()
                .good()
                .lines())
        .containsExactlyInAnyOrder(
            "0 on a [shm, shm, tcp, tcp, tcp, tcp]",
            "1 on a [shm, shm, tcp, tcp, tcp, tcp]",
            "2 on b [tcp, tcp, shm, shm, tcp, tcp]",
            "3 on b [tcp, tcp, shm, shm, tcp, tcp]",
            "4 on c [tcp, tcp, tcp, tcp, shm, shm]",
            "5 on c [tcp, tcp, tcp, tcp, shm, shm]");
  }

  @Test
  void largeJobSwapsWaitsAndClosesWithFewConnections() {
    String opened =
        Cluster.beside("a b", Command.job("--hosts a:5,b:5", LargeJob.class)).finish().good();
    assertThat(Integer.parseInt(opened.strip())).as("of 25 pairs").isLessThan(10);
  }

  @ParameterizedTest
  @CsvSource({"'', encrypted", "' -p job.network=Trusted', clear"})
  void tcpBetweenHostsIsEncryptedUnlessTheNetworkIsTrusted(String option, String greeting) {
    Command job =
        Command.job(
            "--hosts a,b -p spml.tcp.ports=7000" + option,
            ClusterPrograms.class,
            "greeting",
            "b",
            "7000");
    assertThat(Cluster.beside("a b", job).finish().good()).isEqualTo(greeting + "\n");
  }

  @Test
  void theTourRunsAsAnIndexedJobWithAMemberOnEachHost() {
    String pods =
        """
        pods=()
        for host in a a b b c c; do
          ssh -n $host JOB_COMPLETION_INDEX=${#pods[@]} JSHMEM_JOB_SECRET=s "${@@Q}" &
          pods+=($!)
        done
        for pod in "${pods[@]}"; do wait $pod || exit; done
        """;
    Command pod =
        Command.jshmem(
            "exec", "-p", "job.size=6", "-p", "bootstrap.hazelcast.members=A, b,c", Cluster.TOUR);
    assertThat(Cluster.beside("a b c", pod.within("bash", "-c", pods, "-")).finish().good())
        .isEqualTo("tour ok 6\n");
  }

  @Test
  @Tag("thorough")
  void wordCountRunsAcrossHostsUnderMpirun() {
    Command.requireTool("Open MPI", "mpirun", "--version");
    Command job =
        Command.jshmem(
                "exec", "-p", "bootstrap.hazelcast.members=b", "examples/WordCount.java", "LICENSE")
            .within("mpirun", "--host", "a:2,b:2,c:2", "--bind-to", "none", "-x", SECRET)
            .env(SECRET, "s");
    assertThat(Cluster.beside("a b c", job).finish().good()).isEqualTo(Cluster.wordsOfTheLicence());
  }

  @Test
  void argumentsPathsSettingsAndInputArriveAsTheyAre(@TempDir Path parent) throws IOException {
    String odd = "it's $(a) \"b\";*";
    Path folder = Files.createDirectory(parent.resolve(odd));
    Command job =
        Command.job(
                "--hosts a:2 --tag-output -J -Dprobe=`x`",
                ClusterPrograms.class,
                "echo",
                odd,
                "",
                "-n")
            .within(
                "sh",
                "-c",
                "cd \"$0\" && exec \"$@\" \"$(printf '\\303\\251')\"",
                folder.toString())
            .env("LC_ALL", "C.UTF-8")
            .env("JSHMEM_MEMHEAP_SIZE", "1m")
            .input("x".repeat(300_000));
    String echo = "[echo, " + odd + ", , -n, é] `x` " + odd + " 1048576 ";
    assertThat(Cluster.beside("a", job).finish().good().lines())
        .containsExactlyInAnyOrder("[0] " + echo + 300_000, "[1] " + echo + 0);
  }

  @Test
  void aCompileErrorOnAHostIsShown(@TempDir Path folder) throws IOException {
    Path source = Files.writeString(folder.resolve("Bad.java"), "void main() { int x = \"a\"; }");
    assertThat(
            Cluster.beside("a", Command.jshmem("run", "--hosts", "a:2", source.toString()))
                .finish()
                .failed(1))
        .contains("on a: ", "Bad.java:1: error: incompatible types");
  }

  @Test
  void aFailureOnOneHostEndsAllAndIsShownOnce() {
    assertThat(
            Cluster.beside("a b", Command.job("--hosts a,b", Endings.class, "throw", "barrier"))
                .finish()
                .failed(1))
        .contains("jshmem: PE 1 failed: java.lang.IllegalStateException: planted")
        .containsOnlyOnce(" failed");
  }

  @Test
  @Tag("thorough")
  void withContinueTheOtherTwoHostsFinish() {
    assertThat(Cluster.beside("a b c", outliving("a,b,c")).finish().failed(0))
        .contains("jshmem: PE 2 ended with status 9", "the job goes on without it");
  }

  @Test
  @Tag("thorough")
  void withContinueOneHostOfTwoEndsForLackOfAMajority() {
    assertThat(Cluster.beside("a b", outliving("a:2,b")).finish().failed(9))
        .contains("jshmem: PE 2 ended with status 9", "NoMajorityException");
  }

  private static Command outliving(String hosts) {
    String options = "--hosts " + hosts + " -p job.on-failure=continue";
    return Command.job(options, Endings.class, "halt-9", "outlive");
  }

  @Test
  @Tag("thorough")
  void underMpirunTheFirstCauseIsNamedAcrossHosts() {
    Command.requireTool("Open MPI", "mpirun", "--version");
    Command job =
        Cluster.exec(Endings.class, "throw", "barrier")
            .within(
                "mpirun",
                "--host",
                "a,b",
                "--bind-to",
                "none",
                "-x",
                SECRET,
                "-x",
                "JSHMEM_BOOTSTRAP_HAZELCAST_MEMBERS=a")
            .env(SECRET, "s");
    assertThat(Cluster.beside("a b", job).finish().failed(1))
        .contains("jshmem: PE 1 failed: java.lang.IllegalStateException: planted");
  }

  @Test
  void remotePesEndWhenTheLauncherIsKilledThoughTheirInputIsUnread() {
    String killer =
        """
        mkfifo ~/out
        "$@" </dev/zero >~/out &
        exec <~/out
        read -r && read -r && kill -KILL $! && disown && echo killed
        """;
    Command job = Command.job("--hosts a:2", Endings.class, "sleep", "sleep");
    assertThat(Cluster.beside("a", job.within("bash", "-c", killer, "-")).finish().good())
        .isEqualTo("killed\n");
  }

  @Test
  void aHostThatCannotBeReachedOrLacksTheProgramIsNamed() {
    assertThat(
            Cluster.beside("a", Command.jshmem("run", "--hosts", "a,front", Cluster.TOUR))
                .finish()
                .failed(1))
        .contains("Connection refused", "jshmem: on front: cannot start jshmem (status 255)");
    assertThat(
            Cluster.beside(
                    "a",
                    Command.jshmem("run", "--hosts", "a", "--ssh", "ssh -l 'tester'", "No.java"))
                .finish()
                .failed(1))
        .isEqualTo("jshmem: on a: there is no file No.java\n");
  }
}
