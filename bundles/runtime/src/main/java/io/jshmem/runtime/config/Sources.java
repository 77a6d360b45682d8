package io.jshmem.runtime.config;

import io.jshmem.ShmemException;
import io.jshmem.StartupException;
import io.jshmem.internal.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Gathers the settings of every source, in order of precedence. */
public final class Sources {
  static final String VARIABLE_PREFIX = "JSHMEM_";
  static final String SET = "a set on the running job";
  static final String GENERATED = "made up for this run";
  static final String DEFAULT = "default";
  private static final String PROPERTY_PREFIX = "jshmem.";
  private static final int LONGEST_SET = 4096;

  /** The properties that an OSGi container adds to every configuration. */
  private static final Pattern CONTAINER_PROPERTY =
      Pattern.compile(
          "(?i)(service|felix|osgi|org\\.apache)\\..*|component\\.(id|name)|.*\\.target|[.:].*");

  /**
   * The variables that Kubernetes gives a pod for each Service, as NAME=VALUE. Only the value tells
   * the Service jshmem-web from a misspelt JSHMEM_SPML_TCP_PORTS.
   */
  private static final Pattern SERVICE_LINK =
      Pattern.compile(
          "\\w+_(SERVICE_HOST=.*|SERVICE_PORT(_\\w+)?=\\d+|PORT=(tcp|udp|sctp)://.*"
              + "|PORT_\\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?=.*)");

  private Sources() {}

  /** Returns the settings of this process, given the properties from Configuration Admin. */
  public static List<Setting> gather(Host host, Map<String, ?> configuration) {
    List<Setting> settings = new ArrayList<>();
    host.generatedName()
        .ifPresent(name -> settings.add(Setting.of(Parameters.JOB_NAME.name(), name, GENERATED)));
    host.identity()
        .forEach((name, text) -> settings.add(Setting.of(name, text, host.identityOrigin())));
    addSystemProperties(settings);
    settings.addAll(ofEnvironment(System.getenv()));
    host.configFiles().forEach(file -> settings.addAll(ConfigFile.read(file)));
    settings.addAll(ofConfiguration(configuration));
    host.defaults().forEach((name, text) -> settings.add(Setting.of(name, text, DEFAULT)));
    return settings;
  }

  /** Returns the settings among the properties from Configuration Admin. */
  public static List<Setting> ofConfiguration(Map<String, ?> configuration) {
    String origin = "Configuration Admin (io.jshmem)";
    return configuration.entrySet().stream()
        .filter(entry -> !CONTAINER_PROPERTY.matcher(entry.getKey()).matches())
        .map(entry -> Setting.of(entry.getKey(), String.valueOf(entry.getValue()), origin))
        .toList();
  }

  /** Returns the settings that were made on the running job. */
  public static List<Setting> ofSet(Map<String, String> set) {
    return set.entrySet().stream()
        .map(entry -> Setting.of(entry.getKey(), entry.getValue(), SET))
        .toList();
  }

  /** Returns the changes in normal form, and refuses those that must not be sent to other PEs. */
  public static Map<String, String> checkSet(Map<String, String> changes) {
    Map<String, String> normalized = new LinkedHashMap<>();
    for (Setting setting : ofSet(changes)) {
      if (setting.sets(Parameters.JOB_SECRET)) {
        throw new ShmemException("job.secret cannot change while the job runs");
      }
      int length = setting.name().length() + setting.text().length();
      if (length > LONGEST_SET) {
        throw new IllegalArgumentException(
            "a name and its value may have %s characters together, not %s; put a longer value in a config file"
                .formatted(LONGEST_SET, length));
      }
      normalized.put(setting.name(), setting.text());
    }
    return normalized;
  }

  /** {@code ProcessHandle} would give only its first page. */
  private static String commandLine() {
    try {
      return Files.readString(Path.of("/proc/self/cmdline"), StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void addSystemProperties(List<Setting> settings) {
    for (String key : new TreeSet<>(System.getProperties().stringPropertyNames())) {
      if (key.regionMatches(true, 0, PROPERTY_PREFIX, 0, PROPERTY_PREFIX.length())) {
        String name = key.substring(PROPERTY_PREFIX.length());
        Setting setting =
            Setting.of(name, System.getProperty(key, ""), "-p or the system property " + key);
        if (setting.sets(Parameters.JOB_SECRET) && commandLine().contains("-D" + key)) {
          throw new StartupException(
              "job.secret is refused on a command line, which other users can read; put it in a config file, or in JSHMEM_JOB_SECRET");
        }
        settings.add(setting);
      }
    }
  }

  static List<Setting> ofEnvironment(Map<String, String> variables) {
    List<Setting> settings = new ArrayList<>();
    Map<String, String> environment = new TreeMap<>(variables);
    environment.forEach(
        (variable, text) -> {
          String name = variable.toUpperCase(Locale.ROOT);
          // People set NAME_HOME for any tool; it is not meant as a parameter.
          if (name.startsWith(VARIABLE_PREFIX)
              && !name.equals("JSHMEM_HOME")
              && !SERVICE_LINK.matcher(name + "=" + text).matches()) {
            settings.add(Setting.ofVariable(name, text, variable));
          }
        });
    String size = environment.get("SHMEM_SYMMETRIC_SIZE");
    if (size != null) {
      // The OpenSHMEM specification says to ignore whatever follows the multiplier.
      String cut = size.replaceFirst("(?i)(?<=[\\d.][kmgt]).*", "");
      settings.add(Setting.ofVariable("JSHMEM_MEMHEAP_SIZE", cut, "SHMEM_SYMMETRIC_SIZE"));
    }
    if (environment.containsKey("SHMEM_DEBUG")) {
      settings.add(Setting.ofVariable("JSHMEM_LOG_DEBUG", "true", "SHMEM_DEBUG"));
    }
    return settings;
  }
}
