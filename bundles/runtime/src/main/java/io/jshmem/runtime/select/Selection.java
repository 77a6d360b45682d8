package io.jshmem.runtime.select;

import io.jshmem.StartupException;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Settings;
import io.jshmem.spi.Component;
import io.jshmem.spi.Parameter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * One framework's components, filtered and ranked by priority.
 *
 * @param <C> the framework's interface
 */
public final class Selection<C extends Component> {
  /** A component, its priority, and why it cannot be selected, if it cannot. */
  public record Ranking<C extends Component>(
      C component, int priority, Optional<String> exclusion) {
    String describe() {
      return component.name() + " " + exclusion.orElse("has priority " + priority);
    }
  }

  private final Framework<C> framework;
  private final List<Ranking<C>> rankings = new ArrayList<>();

  public Selection(Framework<C> framework, Catalog catalog, ConfiguredJob job) {
    this.framework = framework;
    Parameter<ComponentFilter> parameter = catalog.filter(framework);
    ComponentFilter filter = job.get(parameter);
    for (C component : catalog.of(framework)) {
      Optional<String> exclusion =
          filter.allows(component.name())
              ? obstacle(component, catalog, job).map(reason -> "cannot run: " + reason)
              : Optional.of("excluded by " + describe(parameter, job.settings()));
      rankings.add(
          new Ranking<>(component, job.get(Catalog.priority(framework, component)), exclusion));
    }
    // The sort is stable and the catalog is sorted by name, so every PE breaks ties alike.
    rankings.sort(Comparator.comparingInt(ranking -> -ranking.priority()));
  }

  /** Returns the components that are allowed and can run, the highest priority first. */
  public List<C> eligible() {
    return rankings.stream()
        .filter(ranking -> ranking.exclusion().isEmpty())
        .map(Ranking::component)
        .toList();
  }

  /** Like {@link #eligible}, and throws if there is none. */
  public List<C> usable() {
    List<C> usable = eligible();
    if (usable.isEmpty()) {
      String reason = rankings.isEmpty() ? "none is installed" : toString();
      throw new StartupException("no " + framework.name() + " component is left: " + reason);
    }
    return usable;
  }

  public C best() {
    return usable().getFirst();
  }

  public List<Ranking<C>> rankings() {
    return rankings;
  }

  @Override
  public String toString() {
    return rankings.stream().map(Ranking::describe).collect(Collectors.joining("; "));
  }

  private static String describe(Parameter<?> filter, Settings settings) {
    return filter.name() + "=" + settings.shown(filter) + " (" + settings.origin(filter) + ")";
  }

  private static Optional<String> obstacle(
      Component component, Catalog catalog, ConfiguredJob job) {
    // A job of one PE has no failures to survive.
    Optional<String> mismatch =
        job.size() > 1 ? FaultModels.mismatch(component, catalog, job) : Optional.empty();
    try {
      return mismatch.isPresent() ? mismatch : component.obstacle(job);
    } catch (RuntimeException | LinkageError e) {
      return Optional.of(e.toString());
    }
  }
}
