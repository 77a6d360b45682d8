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
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "exec",
    description = "Runs one PE of a job that mpirun, srun, Kubernetes or the like has started.",
    sortOptions = false,
    footer = {
      "%nExamples:",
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
    Rank rank = Rank.find(System.getenv(), program.given("job.pe"));
    Map<String, String> properties = program.properties();
    properties.put("jshmem.job.pe", Integer.toString(rank.pe()));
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
}
