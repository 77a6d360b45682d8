package io.jshmem.launcher.cli;

import io.jshmem.internal.AdminMailbox;
import io.jshmem.launcher.admin.RunningJob;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "backup",
    description = {
      "Writes a running job's named and replicated objects to a new file.",
      "The job goes on meanwhile. One of its PEs on this host writes the file."
    },
    footer = {"%nExample:", "  jshmem backup shop shop.backup"})
final class BackupCommand implements Callable<Integer> {
  @Parameters(
      index = "0",
      paramLabel = "JOB",
      description = "The job's name, or its id from `jshmem ps`.")
  private String job = "";

  @Parameters(index = "1", paramLabel = "FILE", description = "The file to create.")
  private Path file = Path.of("");

  @Override
  public Integer call() throws IOException {
    RunningJob.find(job).call(List.of(AdminMailbox.BACKUP, file.toAbsolutePath().toString()));
    System.out.println("the backup is in " + file);
    return 0;
  }
}
