package io.jshmem.launcher.cli;

import io.jshmem.internal.Values;
import io.jshmem.launcher.embed.EmbeddedFelix;
import io.jshmem.launcher.embed.ProcessHost;
import io.jshmem.launcher.run.LaunchSpec;
import io.jshmem.launcher.run.LaunchSpec.JvmOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code run} and {@code exec} share: the program, and how its JVMs start. */
final class ProgramOptions {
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

  @Mixin private DiagnosticOptions diagnostics = new DiagnosticOptions();

  @Parameters(
      index = "0",
      paramLabel = "PROGRAM",
      description = "Program.java, main.Class or program.jar.")
  private String program = "";

  @Parameters(index = "1..*", paramLabel = "ARGUMENT", description = "The program's arguments.")
  private List<String> arguments = new ArrayList<>();

  /** Returns the system properties that these options give each PE. */
  Map<String, String> properties() {
    if (jvmOptions.stream()
        .anyMatch(option -> option.toLowerCase(Locale.ROOT).contains("jshmem.job.secret"))) {
      throw SettingOptions.secretRefused();
    }
    Map<String, String> properties = settings.properties();
    if (diagnostics.waitsForDebugger()) {
      // The other PEs must wait until somebody attaches a debugger.
      properties.putIfAbsent("jshmem.job.join-timeout", "1h");
    }
    if (name != null) {
      properties.put("jshmem.job.name", name);
    }
    return properties;
  }

  /** Returns a parameter's value from -p or the environment. */
  Optional<String> given(String parameter) {
    String variable = "JSHMEM_" + parameter.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
    return Optional.ofNullable(properties().get("jshmem." + parameter))
        .or(() -> Optional.ofNullable(System.getenv(variable)))
        .map(text -> parameter.equals("job.name") ? text.strip() : Values.bare(text))
        .filter(text -> !text.isEmpty());
  }

  /**
   * Like {@link #given}, but it reads the config files too, for which it must start the runtime.
   */
  Optional<String> configured(String parameter) {
    properties().forEach(System::setProperty);
    return EmbeddedFelix.engine().setting(new ProcessHost(), parameter);
  }

  LaunchSpec toSpec(int pes, boolean threads, Map<String, String> properties) {
    String path = classPath != null ? classPath : System.getenv("CLASSPATH");
    JvmOptions jvm = new JvmOptions(properties, jvmOptions, diagnostics.peJvmOptions(pes));
    return new LaunchSpec(pes, threads, program, arguments, path, jvm, tagOutput);
  }
}
