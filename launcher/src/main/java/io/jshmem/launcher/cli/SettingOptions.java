package io.jshmem.launcher.cli;

import io.jshmem.launcher.embed.ProcessHost;
import io.jshmem.launcher.run.LaunchException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that set parameters. They reach the runtime as system properties. */
final class SettingOptions {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "A config file, which wins over the standard ones.")
  private @Nullable Path config;

  @Option(
      names = "-p",
      paramLabel = "NAME=VALUE",
      description = "Sets a parameter; `jshmem info` lists them.")
  private List<String> parameters = new ArrayList<>();

  Map<String, String> properties() {
    Map<String, String> properties = new LinkedHashMap<>();
    Optional.ofNullable(System.getProperty(ProcessHost.HOME))
        .ifPresent(home -> properties.put(ProcessHost.HOME, home));
    if (config != null) {
      properties.put(ProcessHost.CONFIG, config.toString());
    }
    for (String parameter : parameters) {
      String[] sides = parameter.split("=", 2);
      String name = sides[0].strip().toLowerCase(Locale.ROOT);
      if (name.startsWith("job.secret")) {
        throw secretRefused();
      }
      if (sides.length < 2 || name.isEmpty()) {
        throw new LaunchException("-p takes NAME=VALUE, not '" + parameter + "'");
      }
      properties.put("jshmem." + name, sides[1]);
    }
    return properties;
  }

  static LaunchException secretRefused() {
    return new LaunchException(
        "job.secret is refused on a command line, which other users can read; put it in a config file, or in JSHMEM_JOB_SECRET");
  }
}
