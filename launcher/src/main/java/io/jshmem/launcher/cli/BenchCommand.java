package io.jshmem.launcher.cli;

import io.jshmem.launcher.bench.Bench;
import io.jshmem.launcher.run.LaunchException;
import io.jshmem.launcher.run.LaunchSpec;
import io.jshmem.launcher.run.LaunchSpec.JvmOptions;
import io.jshmem.launcher.run.Supervisor;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "bench",
    description =
        "Times each kind of operation, and prints its name, nanoseconds and bytes of garbage.",
    sortOptions = false,
    footer = {"%nExample:", "  jshmem bench --rows 'put.*|barrier' -p atomic=basic"})
final class BenchCommand implements Callable<Integer> {
  @Option(
      names = "-n",
      paramLabel = "N",
      description = "The number of PEs, from 2 to 64 (default: ${DEFAULT-VALUE}).")
  private int pes = 2;

  @Option(names = "--threads", description = "Runs the PEs as threads of one JVM.")
  private boolean threads;

  @Option(
      names = "--rows",
      paramLabel = "REGEX",
      description = "Only the rows whose whole name matches.")
  private Pattern rows = Pattern.compile(".*");

  @Option(
      names = "--shrink",
      paramLabel = "K",
      description = "Divides every loop's count, for slow components.")
  private int shrink = 1;

  @Option(
      names = "--swaps",
      paramLabel = "K",
      description = "First swaps K times between shm and tcp, and prints the median pause.")
  private int swaps;

  @Mixin private SettingOptions settings = new SettingOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (pes < 2 || pes > 64 || shrink < 1 || swaps < 0 || swaps > 100_000) {
      throw new LaunchException(
          "bench takes -n from 2 to 64, --shrink of at least 1, and --swaps up to 100000");
    }
    if (Terminal.isAttached()) {
      System.err.println("jshmem: timing; a row takes some seconds, and appears when it is done");
    }
    List<String> arguments =
        List.of(rows.pattern(), Integer.toString(shrink), Integer.toString(swaps));
    JvmOptions jvm = new JvmOptions(settings.properties(), List.of(), List.of());
    String program = Bench.class.getName();
    return new Supervisor(new LaunchSpec(pes, threads, program, arguments, null, jvm, false)).run();
  }
}
