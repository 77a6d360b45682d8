package io.jshmem.job;

import static java.util.Objects.requireNonNull;

import io.jshmem.StartupException;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.runtime.select.Framework;
import io.jshmem.runtime.select.SelectedComponents;
import io.jshmem.runtime.util.Sections;
import io.jshmem.runtime.util.Sizes;
import io.jshmem.spi.Component;
import io.jshmem.spi.Parameter;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The settings that must be the same on every PE. They are compared before anything is built on
 * them.
 */
final class SharedSettings {
  private static final String ORIGIN = "origin of ";

  private SharedSettings() {}

  static Map<String, String> info(ConfiguredJob job, SelectedComponents components) {
    Map<String, String> info = new LinkedHashMap<>();
    info.put("protocol", Long.toString(RegionLayout.VERSION));
    components
        .names()
        .forEach(
            (framework, component) -> {
              info.put(framework, component);
              Parameter<String> filter = Parameter.text(framework, "", "");
              info.put(
                  ORIGIN + framework,
                  job.settings().isSet(filter) ? job.settings().origin(filter) : "by priority");
            });
    for (Parameter<?> shared :
        List.of(
            Parameters.HEAP_SIZE,
            Parameters.PRIVATE_SIZE,
            Parameters.NAMED_SIZE,
            Parameters.ON_FAILURE,
            Parameters.NETWORK,
            Parameters.ATOMIC_SWAPPABLE)) {
      info.put(shared.name(), job.get(shared).toString());
      info.put(ORIGIN + shared.name(), job.settings().origin(shared));
    }
    info.put(Parameters.STORE.name(), job.get(Parameters.STORE).isPresent() ? "(set)" : "(unset)");
    info.put(
        "the atomic components",
        components.atomics().stream().map(Component::name).toList().toString());
    info.put(
        Parameters.JOB_SECRET.name(),
        job.hasSecret() ? HexFormat.of().formatHex(job.deriveKey("agreement")) : "");
    return info;
  }

  /** Returns the settings with another atomic component, as after a swap. */
  static Map<String, String> withAtomic(Map<String, String> info, String atomic) {
    return Sections.join(info, Map.of(Framework.ATOMIC.name(), atomic));
  }

  /**
   * Lets a PE rejoin with larger sizes than a running job's settings have, and takes the one that
   * may differ out of those. The others decide where a region's parts are, so they wait for a new
   * job.
   */
  static ConfiguredJob allowRaisedSizes(ConfiguredJob job, Map<String, String> running) {
    running.remove(Parameters.NAMED_SIZE.name());
    ConfiguredJob joining = job;
    for (Parameter<Long> size : List.of(Parameters.HEAP_SIZE, Parameters.PRIVATE_SIZE)) {
      String present = requireNonNull(running.get(size.name()));
      if (job.get(size) > Long.parseLong(present)) {
        job.log(
            System.Logger.Level.INFO,
            size.name()
                + " stays at "
                + Sizes.format(Long.parseLong(present))
                + " until all PEs start anew");
        joining = joining.imposing(size, present);
      }
    }
    return joining;
  }

  static void require(List<Map<String, String>> infos) {
    for (int pe = 1; pe < infos.size(); pe++) {
      requireSame(0, infos.getFirst(), pe, infos.get(pe));
    }
  }

  static void requireSame(
      int first, Map<String, String> expected, int pe, Map<String, String> info) {
    for (String name : expected.keySet()) {
      if (!name.startsWith(ORIGIN) && !Objects.equals(expected.get(name), info.get(name))) {
        throw new StartupException(
            name.equals(Parameters.JOB_SECRET.name())
                ? "PE " + pe + " has another job.secret than PE " + first
                : "PE "
                    + pe
                    + " has "
                    + show(info, name)
                    + " but PE "
                    + first
                    + " has "
                    + show(expected, name)
                    + "; every PE must have the same");
      }
    }
  }

  private static String show(Map<String, String> info, String name) {
    return name
        + "="
        + info.get(name)
        + (info.containsKey(ORIGIN + name) ? " (" + info.get(ORIGIN + name) + ")" : "");
  }
}
