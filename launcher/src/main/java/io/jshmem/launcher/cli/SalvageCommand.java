package io.jshmem.launcher.cli;

import io.jshmem.internal.Salvage;
import io.jshmem.launcher.run.LaunchException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "salvage",
    description = {
      "Lets a PE start although its files in a store are missing, damaged or old.",
      "What can be trusted stays. The PE's other parts of named arrays are lost, and throw until"
          + " the program resets them. Run it on the PE's host; it holds for the next start."
    },
    footer = {
      "%nExamples:",
      "  jshmem salvage /var/lib/shop 1",
      "  jshmem salvage --keep /var/lib/shop 1     # after restoring PE 1 from a backup"
    })
final class SalvageCommand implements Callable<Integer> {
  @Option(names = "--keep", description = "Takes old or changed contents as they are.")
  private boolean keep;

  @Option(names = "--zero", description = "Starts the lost parts from zero, so that none throws.")
  private boolean zero;

  @Parameters(index = "0", paramLabel = "FOLDER", description = "The job's memheap.path.")
  private Path folder = Path.of("");

  @Parameters(index = "1..*", arity = "1..*", paramLabel = "PE", description = "A PE's number.")
  private List<Integer> pes = new ArrayList<>();

  @Override
  public Integer call() {
    if (keep && zero) {
      throw new LaunchException("give --keep or --zero, not both");
    }
    if (!Files.isDirectory(folder)) {
      throw new LaunchException("there is no folder " + folder + "; give the job's memheap.path");
    }
    if (pes.stream().anyMatch(pe -> pe < 0)) {
      throw new LaunchException("a PE's number cannot be negative");
    }
    Salvage decision = keep ? Salvage.KEEP : zero ? Salvage.ZERO : Salvage.DROP;
    for (int pe : pes) {
      try {
        decision.request(folder, pe);
      } catch (IOException e) {
        throw new LaunchException("cannot write to " + folder + ": " + e);
      }
      System.out.println("PE " + pe + " will salvage its files at its next start");
    }
    return 0;
  }
}
