package io.jshmem.job.osgi;

import io.jshmem.control.swap.ComponentContainer;
import io.jshmem.control.swap.Reconfigurations;
import io.jshmem.internal.Host;
import io.jshmem.management.InfoReport;
import io.jshmem.runtime.DataPlaneFactory;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.config.Setting;
import io.jshmem.runtime.config.Settings;
import io.jshmem.runtime.config.Sources;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.select.DeferredComponents;
import io.jshmem.runtime.select.JobSetup;
import io.jshmem.spi.Component;
import io.jshmem.spi.SpmlComponent;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.osgi.framework.BundleContext;

/** The components and the configuration that the OSGi container has for its PEs. Thread-safe. */
final class OsgiContainer implements ComponentContainer {
  private final BundleContext context;
  private final DataPlaneFactory dataPlanes;

  /** The components of all frameworks but {@code spml}. */
  final List<Component> others = new CopyOnWriteArrayList<>();

  private final List<SpmlComponent> transports = new CopyOnWriteArrayList<>();
  private final List<Reconfigurations> users = new CopyOnWriteArrayList<>();
  private final List<Runnable> installers;
  private List<Component> deferred = List.of();
  private volatile Map<String, ?> configuration;

  OsgiContainer(
      BundleContext context,
      DataPlaneFactory dataPlanes,
      List<Runnable> installers,
      Map<String, ?> configuration) {
    this.installers = installers;
    this.context = context;
    this.dataPlanes = dataPlanes;
    this.configuration = configuration;
  }

  @Override
  public List<Component> components() {
    return Stream.concat(others.stream(), transports.stream()).toList();
  }

  @Override
  public DataPlaneFactory dataPlanes() {
    return dataPlanes;
  }

  void add(SpmlComponent transport) {
    transports.add(transport);
  }

  /** Removes a transport, and returns once no PE uses it. */
  void remove(SpmlComponent transport) {
    transports.remove(transport);
    users.stream().map(user -> user.release(transport)).toList().forEach(CompletableFuture::join);
  }

  /** Takes new properties, and returns the names of the parameters that differ. */
  Set<String> configure(Map<String, ?> next) {
    List<Setting> before = Sources.ofConfiguration(configuration);
    List<Setting> after = Sources.ofConfiguration(next);
    configuration = next;
    return Stream.concat(before.stream(), after.stream())
        .filter(setting -> !before.contains(setting) || !after.contains(setting))
        .map(Setting::name)
        .collect(Collectors.toSet());
  }

  @Override
  public JobSetup setup(Host host) {
    Settings settings = new Settings(Sources.gather(host, configuration));
    // Before the settings are checked, as these components have parameters too.
    synchronized (this) {
      int own = components().size();
      host.componentFolders().forEach(folder -> ComponentFolder.install(context, folder));
      settings
          .get(Parameters.COMPONENT_PATH)
          .ifPresent(folder -> ComponentFolder.install(context, folder));
      // A user's component must not take the name of one that has not started.
      if (components().size() > own
          || InfoReport.isRequested()
          || DeferredComponents.areNeeded(settings, new Catalog(components()))) {
        var _ = startDeferred();
      }
    }
    Catalog catalog = new Catalog(components());
    settings.requireValid(catalog.parameters());
    return new JobSetup(catalog, new ConfiguredJob(settings, host));
  }

  @Override
  public synchronized List<Component> startDeferred() {
    if (deferred.isEmpty() && !installers.isEmpty()) {
      List<Component> before = components();
      installers.forEach(Runnable::run);
      deferred = components().stream().filter(component -> !before.contains(component)).toList();
    }
    return deferred;
  }

  @Override
  public List<SpmlComponent> transports() {
    return List.copyOf(transports);
  }

  @Override
  public Map<String, ?> configuration() {
    return configuration;
  }

  @Override
  public AutoCloseable register(Reconfigurations user) {
    users.add(user);
    return () -> users.remove(user);
  }
}
