package io.jshmem.launcher.cli;

import io.jshmem.internal.AdminMailbox;
import io.jshmem.launcher.admin.RunningJob;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "top",
    description =
        "Shows each PE's routes, traffic and waits: every second on a terminal, and else once.",
    footer = {"%nExamples:", "  jshmem top default", "  jshmem top --json 5c0ffee1"})
final class TopCommand implements Callable<Integer> {
  private static final String CLEAR_SCREEN = "\033[H\033[J";

  @Parameters(paramLabel = "JOB", description = "The job's name, or its id from `jshmem ps`.")
  private String job = "";

  @Option(names = "--json", description = "Prints one line of JSON, and ends.")
  private boolean json;

  @Override
  public Integer call() throws IOException, InterruptedException {
    RunningJob found = RunningJob.find(job);
    List<String> request =
        json ? List.of(AdminMailbox.TOP, AdminMailbox.JSON) : List.of(AdminMailbox.TOP);
    if (json || !Terminal.isAttached()) {
      System.out.print(found.call(request));
      return 0;
    }
    for (var status = found.tryCall(request); status.isPresent(); status = found.tryCall(request)) {
      System.out.print(CLEAR_SCREEN + status.get());
      Thread.sleep(Duration.ofSeconds(1));
    }
    System.out.println("The job has ended.");
    return 0;
  }
}
