package io.jshmem.launcher.cli;

import io.jshmem.internal.AdminMailbox;
import io.jshmem.launcher.admin.RunningJob;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "evict",
    description = {
      "Takes a PE whose host is gone out of a job that has no majority.",
      "Be certain that the PE has ended. If it is only cut off, two jobs may go on."
    },
    footer = {"%nExample:", "  jshmem evict shop 1"})
final class EvictCommand implements Callable<Integer> {
  @Parameters(
      index = "0",
      paramLabel = "JOB",
      description = "The job's name, or its id from `jshmem ps`.")
  private String job = "";

  @Parameters(index = "1", paramLabel = "PE", description = "The number of the PE that is gone.")
  private int pe;

  @Override
  public Integer call() throws IOException {
    RunningJob.find(job).without(pe).call(List.of(AdminMailbox.EVICT, Integer.toString(pe)));
    System.out.println("PE " + pe + " is out of the job");
    return 0;
  }
}
