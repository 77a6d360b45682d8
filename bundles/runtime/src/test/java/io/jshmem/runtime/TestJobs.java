package io.jshmem.runtime;

import io.jshmem.internal.Host;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Settings;
import io.jshmem.runtime.config.Sources;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Makes jobs from settings such as "job.size=2". */
public final class TestJobs {
  private TestJobs() {}

  public static ConfiguredJob of(String... settings) {
    return logging(_ -> {}, settings);
  }

  public static ConfiguredJob logging(Consumer<String> log, String... settings) {
    Map<String, String> set = new LinkedHashMap<>();
    for (String setting : settings) {
      String[] pair = setting.split("=", 2);
      set.put(pair[0], pair[1]);
    }
    Host host =
        new Host() {
          @Override
          public void log(System.Logger.Level level, String message) {
            log.accept(message);
          }
        };
    return new ConfiguredJob(new Settings(Sources.ofSet(set)), host);
  }
}
