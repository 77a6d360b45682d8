package io.jshmem.control.swap;

import io.jshmem.ShmemException;
import io.jshmem.control.Cause;
import io.jshmem.control.driver.RoundWorker;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.config.Setting;
import io.jshmem.runtime.config.Settings;
import io.jshmem.runtime.config.Sources;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.select.Framework;
import io.jshmem.runtime.select.Selection;
import io.jshmem.spi.Parameter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** A running PE's settings, and the rules for changing them. For the {@link RoundWorker}. */
public final class LiveSettings {
  /** Settings that are valid on this PE, and wait for the other PEs to accept them. */
  record Proposal(Map<String, String> set, List<Setting> sources, ConfiguredJob job) {}

  /** Why the components of these frameworks stay as they are. */
  private static final Map<Framework<?>, String> FIXED =
      Map.of(
          Framework.BOOTSTRAP, "it has formed the job, and tells who is in it",
          Framework.CONSENSUS, "it keeps the log of the job's decisions",
          Framework.MEMHEAP, "it keeps track of where the arrays lie",
          Framework.LOCK, "the locks' words are laid out by it",
          Framework.SCOLL, "the teams' buffers are laid out by it",
          Framework.P2P, "the messages under way are in its queues");

  private final SourceWatch watch;
  private final Map<String, String> selected;
  private Proposal present;

  /** Takes the name of each framework's selected component. */
  public LiveSettings(
      ConfiguredJob first, Map<String, String> selected, ComponentContainer container) {
    this.watch =
        new SourceWatch(first.host(), container, first.settings().fromSources(), System::nanoTime);
    this.selected = selected;
    this.present = new Proposal(first.settings().set(), first.settings().fromSources(), first);
  }

  ConfiguredJob job() {
    return present.job;
  }

  /**
   * Returns the settings with these changes, or throws if they are not allowed. An empty value
   * undoes an earlier change.
   */
  Proposal propose(Cause cause, Map<String, String> changes, Function<Settings, Catalog> catalogs) {
    Map<String, String> set = new LinkedHashMap<>(present.set);
    set.putAll(changes);
    set.values().removeIf(String::isEmpty);
    List<Setting> sources = cause == Cause.SOURCES ? watch.read() : present.sources;
    Settings next = new Settings(sources).overriddenBy(set);
    ConfiguredJob job = present.job.with(next);
    // With the changes, since an empty one names a parameter too.
    Catalog catalog =
        catalogs.apply(
            new Settings(
                Stream.concat(next.all().stream(), Sources.ofSet(changes).stream()).toList()));
    if (cause.isStrict()) {
      new Settings(Sources.ofSet(changes)).requireKnown(catalog.parameters());
      next.requireValid(catalog.parameters());
      catalog.parameters().forEach(parameter -> requireLive(parameter, job));
      FIXED.forEach((framework, reason) -> requireSameChoice(framework, reason, catalog, job));
    }
    if (cause == Cause.SOURCES) {
      logShadowed(sources, catalog, job);
    }
    return new Proposal(set, sources, job);
  }

  boolean hasEditedSources() {
    return watch.hasNewEdit();
  }

  void adopt(Proposal proposal) {
    present = proposal;
  }

  private void requireLive(Parameter<?> parameter, ConfiguredJob next) {
    Parameter<String> text = Parameter.text(parameter.name(), parameter.defaultText(), "");
    if (!Parameters.isLive(parameter.name())
        // Compare the text too, because a component's own value type may not implement equals.
        && !present.job.settings().get(text).equals(next.settings().get(text))
        && !Objects.equals(present.job.settings().get(parameter), next.settings().get(parameter))) {
      throw new ShmemException(
          parameter.name()
              + " ("
              + next.settings().origin(parameter)
              + ") is read when the job starts, and cannot change while it runs");
    }
  }

  private void requireSameChoice(
      Framework<?> framework, String reason, Catalog catalog, ConfiguredJob next) {
    String wanted = new Selection<>(framework, catalog, next).best().name();
    if (!wanted.equals(selected.get(framework.name()))) {
      throw new ShmemException(
          framework.name()
              + " cannot change from "
              + selected.get(framework.name())
              + " to "
              + wanted
              + " while the job runs: "
              + reason);
    }
  }

  private void logShadowed(List<Setting> sources, Catalog catalog, ConfiguredJob next) {
    for (Parameter<?> parameter : catalog.parameters()) {
      next.settings().overridden(parameter).stream()
          .filter(
              loser ->
                  sources.contains(loser)
                      && present.sources.stream().noneMatch(loser::hasSameNameAndValue))
          .forEach(
              loser ->
                  next.log(
                      System.Logger.Level.WARNING,
                      "the edit of "
                          + parameter.name()
                          + " at "
                          + loser.origin()
                          + " has no effect, because "
                          + next.settings().origin(parameter)
                          + " overrides it"));
    }
  }
}
