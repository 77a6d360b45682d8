package io.jshmem.launcher.cli;

import io.jshmem.launcher.embed.ProcessHost;
import io.jshmem.launcher.exec.Rank;
import io.jshmem.launcher.pe.PeMain;
import io.jshmem.launcher.run.CompileException;
import io.jshmem.launcher.run.HostAssignment;
import io.jshmem.launcher.run.LaunchException;
import io.jshmem.launcher.run.Supervisor;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "exec",
    description =
        "Runs one PE of an open job, or of a job that mpirun, srun, Kubernetes or the like has started.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  jshmem exec -p job.name=shop app.jar",
      "  mpirun -np 4 jshmem exec examples/Hello.java",
      "  srun -K -N 2 -n 8 jshmem exec -p bootstrap.hazelcast.members=node1 app.jar"
    })
final class ExecCommand implements Callable<Integer> {
  /**
   * The other launcher ends the job when the first PE fails. So after a compile error the other PEs
   * wait this long for PE 0, which prints the error.
   */
  private static final Duration TIME_FOR_PE_0 = Duration.ofSeconds(10);

  @Mixin private ProgramOptions program = new ProgramOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Optional<Rank> found = Rank.find(System.getenv(), program.given("job.pe"));
    if (found.isEmpty() && !isOpen(program::given)) {
      found = Rank.find(System.getenv(), program.configured("job.pe"));
    }
    if (found.isEmpty() && !isOpen(program::given) && !isOpen(program::configured)) {
      throw new LaunchException(
          "exec runs one PE, but nothing says which; start it with mpirun, with srun or as an indexed job of Kubernetes, set job.pe and job.size, or set job.name alone for an open job. To start a whole job, use `jshmem run`");
    }
    Rank rank = found.orElse(Rank.UNNUMBERED);
    Map<String, String> properties = program.properties();
    found.ifPresent(given -> properties.put("jshmem.job.pe", Integer.toString(given.pe())));
    rank.size().ifPresent(size -> properties.put("jshmem.job.size", Integer.toString(size)));
    if (program.given("job.name").isEmpty()) {
      rank.job().ifPresent(job -> properties.put(ProcessHost.GENERATED_NAME, job));
    }
    if (rank.spansHosts() && program.given("bootstrap").isEmpty()) {
      // bootstrap/local would wait until it times out; the others say at once what to set.
      properties.put("jshmem.bootstrap", "^local");
    }
    try {
      return new Supervisor(
              program.toSpec(PeMain.SIZE_FROM_PARAMETERS, false, properties),
              HostAssignment.of(rank.pe(), 1, rank.pesOnHost()))
          .run();
    } catch (CompileException errors) {
      if (rank.pe() == 0) {
        throw errors;
      }
      Thread.sleep(TIME_FOR_PE_0);
      throw new LaunchException("the program does not compile; PE 0 shows why", errors);
    }
  }

  private static boolean isOpen(Function<String, Optional<String>> settings) {
    return settings.apply("job.name").isPresent() && settings.apply("job.size").isEmpty();
  }
}
