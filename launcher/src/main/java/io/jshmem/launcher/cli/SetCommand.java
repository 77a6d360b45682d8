package io.jshmem.launcher.cli;

import io.jshmem.internal.AdminMailbox;
import io.jshmem.launcher.admin.RunningJob;
import io.jshmem.launcher.run.LaunchException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "set",
    description = "Sets parameters on every PE of a running job, or on none.",
    footer = {
      "%nExamples:",
      "  jshmem set default spml=tcp",
      "  jshmem set default spml=      # back to what the job's other sources say"
    })
final class SetCommand implements Callable<Integer> {
  @Parameters(
      index = "0",
      paramLabel = "JOB",
      description = "The job's name, or its id from `jshmem ps`.")
  private String job = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "NAME=VALUE",
      description = "A parameter. With no value, its earlier set is removed.")
  private List<String> assignments = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    List<String> words = Stream.concat(Stream.of(AdminMailbox.SET), assignments.stream()).toList();
    try {
      RunningJob.find(job).call(words);
    } catch (IllegalArgumentException tooLong) {
      throw new LaunchException(String.valueOf(tooLong.getMessage()));
    }
    return 0;
  }
}
