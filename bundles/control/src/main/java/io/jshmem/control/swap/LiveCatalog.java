package io.jshmem.control.swap;

import io.jshmem.control.driver.RoundWorker;
import io.jshmem.runtime.config.Settings;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.select.DeferredComponents;
import io.jshmem.runtime.select.Framework;
import io.jshmem.spi.AtomicComponent;
import io.jshmem.spi.Atomics;
import io.jshmem.spi.Component;
import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Region;
import io.jshmem.spi.SpmlComponent;
import io.jshmem.spi.Transport;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The components that a running PE selects from. Transports come and go with their bundles; those
 * of the other frameworks stay as they were at start-up. For the {@link RoundWorker}.
 */
public final class LiveCatalog {
  /**
   * A placeholder for a transport whose bundle has stopped, so that the settings which name it stay
   * valid. It holds no reference into the bundle, whose classes must be free to unload.
   */
  private record Absent(String name, int priority, List<Parameter<?>> parameters)
      implements SpmlComponent {
    static Absent of(SpmlComponent gone) {
      return new Absent(gone.name(), gone.priority(), copyParameters(gone));
    }

    @Override
    public Optional<String> obstacle(Job job) {
      return Optional.of("its bundle is not running");
    }

    @Override
    public Transport open(Region region) {
      throw new IllegalStateException(name + " was selected although it cannot run");
    }
  }

  /**
   * The same for an atomic component that this job can never use, which may be in such a bundle.
   */
  private record Unusable(String name, int priority, List<Parameter<?>> parameters, String reason)
      implements AtomicComponent {
    @Override
    public Optional<String> obstacle(Job job) {
      return Optional.of(reason);
    }

    @Override
    public Atomics open(Pe pe) {
      throw new IllegalStateException(name + " was selected although it cannot run");
    }
  }

  private final ComponentContainer container;
  private final List<Component> others;
  private final Map<String, SpmlComponent> transports = new HashMap<>();

  private List<Component> deferred = List.of();

  public LiveCatalog(ComponentContainer container, Catalog first, Job job) {
    this.container = container;
    this.others =
        first.all().stream()
            .filter(component -> !(component instanceof SpmlComponent))
            .map(component -> toKeep(component, job))
            .toList();
    first.of(Framework.SPML).forEach(component -> transports.put(component.name(), component));
  }

  /** Reads which transports are installed now, and returns whether they have changed. */
  boolean refresh() {
    Map<String, SpmlComponent> present = new HashMap<>();
    // While two versions of a bundle run, the later one counts.
    container.transports().forEach(component -> present.put(component.name(), component));
    transports.forEach(
        (name, known) ->
            present.computeIfAbsent(name, _ -> known instanceof Absent ? known : Absent.of(known)));
    boolean changed = !present.equals(transports);
    transports.putAll(present);
    return changed;
  }

  Catalog catalog() {
    return new Catalog(
        Stream.of(others, deferred, transports.values())
            .<Component>flatMap(Collection::stream)
            .toList());
  }

  /** Returns the catalog, with every component that these settings could name or select. */
  Catalog catalogFor(Settings settings) {
    if (DeferredComponents.areNeeded(settings, catalog())) {
      deferred = container.startDeferred();
    }
    return catalog();
  }

  private static Component toKeep(Component component, Job job) {
    Optional<String> obstacle =
        component instanceof AtomicComponent ? component.obstacle(job) : Optional.empty();
    return obstacle
        .<Component>map(
            reason ->
                new Unusable(
                    component.name(), component.priority(), copyParameters(component), reason))
        .orElse(component);
  }

  private static List<Parameter<?>> copyParameters(Component component) {
    return component.parameters().stream()
        .<Parameter<?>>map(
            parameter ->
                Parameter.of(
                    parameter.name(),
                    parameter.type(),
                    parameter.defaultText(),
                    parameter.help(),
                    text -> text))
        .toList();
  }
}
