package io.jshmem.management;

import io.jshmem.Shmem;
import io.jshmem.internal.Engine;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Settings;
import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.select.FaultModels;
import io.jshmem.runtime.select.Framework;
import io.jshmem.runtime.select.Selection;
import io.jshmem.spi.Parameter;
import java.util.Optional;

/** What {@code jshmem info} and {@code jshmem doctor} report about components and settings. */
public final class InfoReport {
  private InfoReport() {}

  public static String of(Catalog catalog, ConfiguredJob job) {
    StringBuilder text = new StringBuilder(version()).append("\n\nComponents\n");
    for (Framework<?> framework : Framework.ALL) {
      boolean first = true;
      for (Selection.Ranking<?> ranking : new Selection<>(framework, catalog, job).rankings()) {
        String state = ranking.exclusion().orElse(first ? "can run, selected" : "can run");
        if (ranking.exclusion().isEmpty()) {
          state +=
              FaultModels.mismatch(ranking.component(), catalog, job)
                  .map(reason -> " in a job of one PE; with more, " + reason)
                  .orElse("");
        }
        first &= ranking.exclusion().isPresent();
        text.append(
            "  %-20s priority %-4s %s\n"
                .formatted(
                    framework.name() + "/" + ranking.component().name(),
                    ranking.priority(),
                    state));
      }
    }
    text.append("\nParameters\n");
    Settings settings = job.settings();
    for (Parameter<?> parameter : catalog.parameters()) {
      text.append(
          "  %s = %s  (%s)\n"
              .formatted(parameter.name(), settings.shown(parameter), settings.origin(parameter)));
      text.append(
          "      [%s, default: %s] %s\n"
              .formatted(
                  parameter.type(),
                  parameter.defaultText().isEmpty() ? "unset" : parameter.defaultText(),
                  parameter.help()));
      settings
          .overridden(parameter)
          .forEach(loser -> text.append("      Overrides ").append(loser.origin()).append('\n'));
    }
    return text.toString();
  }

  public static Engine.Needs needs(Catalog catalog, ConfiguredJob job) {
    RegionLayout layout = Regions.layoutFor(job);
    return new Engine.Needs(
        layout.collectiveBytes(),
        layout.bytes(),
        catalog.of(Framework.SPML).stream()
            .filter(transport -> transport.name().equals("rdma"))
            .findFirst()
            .orElseThrow()
            .obstacle(job));
  }

  /** Returns whether the whole report is to be shown at start-up. */
  public static boolean isRequested() {
    return System.getenv("SHMEM_INFO") != null;
  }

  /** Returns what {@code SHMEM_VERSION} and {@code SHMEM_INFO} ask to be shown at start-up. */
  public static Optional<String> requested(Catalog catalog, ConfiguredJob job) {
    if (isRequested()) {
      return Optional.of(
          of(catalog, job)
              + """

              Environment
                SHMEM_VERSION         If set, PE 0 shows the version at start-up.
                SHMEM_INFO            If set, PE 0 shows this text at start-up.
                SHMEM_SYMMETRIC_SIZE  Sets memheap.size.
                SHMEM_DEBUG           If set, turns log.debug on.
                JSHMEM_NAME           Sets any parameter: its name in upper case, with _ for . and -.\
              """);
    }
    return Optional.ofNullable(System.getenv("SHMEM_VERSION")).map(_ -> version());
  }

  private static String version() {
    return Shmem.libraryVersion() + " (OpenSHMEM " + Shmem.specificationVersion() + ")";
  }
}
