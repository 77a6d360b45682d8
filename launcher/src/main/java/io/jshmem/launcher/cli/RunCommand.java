package io.jshmem.launcher.cli;

import io.jshmem.launcher.run.Launch;
import io.jshmem.launcher.run.LaunchException;
import io.jshmem.launcher.run.Supervisor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code jshmem run}. */
@Command(
    name = "run",
    description = "Runs a program on N PEs of this host.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  jshmem run -n 4 examples/WordCount.java README.md",
      "  jshmem run -n 2 -p memheap.size=2g -J -Xmx1g -cp app.jar com.example.Main"
    })
final class RunCommand implements Callable<Integer> {
  /** Far more JVMs than a host can run well, so that a slip of the finger does not take it down. */
  private static final int MOST_PES = 1024;

  @Option(
      names = "-n",
      required = true,
      paramLabel = "N",
      description = "The number of PEs, at most " + MOST_PES + ".")
  private int pes;

  @Option(
      names = "--threads",
      description = "Runs the PEs as threads of one JVM, each with its own statics.")
  private boolean threads;

  @Option(names = "--name", paramLabel = "JOB", description = "The job's name.")
  private @Nullable String name;

  @Mixin private SettingOptions settings = new SettingOptions();

  @Option(
      names = {"-cp", "--class-path"},
      paramLabel = "PATH",
      description = "The program's class path.")
  private @Nullable String classPath;

  @Option(names = "-J", paramLabel = "JVM_OPTION", description = "An option for each PE's JVM.")
  private List<String> jvmOptions = new ArrayList<>();

  @Option(
      names = "--tag-output",
      description = "Starts each line with the number of the PE that wrote it.")
  private boolean tagOutput;

  @Parameters(
      index = "0",
      paramLabel = "PROGRAM",
      description = "Program.java, main.Class or program.jar.")
  private String program = "";

  @Parameters(index = "1..*", paramLabel = "ARGUMENT", description = "The program's arguments.")
  private List<String> arguments = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (pes < 1 || pes > MOST_PES) {
      throw new LaunchException("-n takes a number from 1 to " + MOST_PES + ", not " + pes);
    }
    if (jvmOptions.stream()
        .anyMatch(option -> option.toLowerCase(Locale.ROOT).contains("jshmem.job.secret"))) {
      throw SettingOptions.secretRefused();
    }
    Map<String, String> properties = settings.properties();
    if (name != null) {
      properties.put("jshmem.job.name", name);
    }
    return new Supervisor(
            new Launch(
                pes,
                threads,
                program,
                arguments,
                Optional.ofNullable(classPath),
                properties,
                jvmOptions,
                tagOutput))
        .run();
  }
}
