package io.jshmem.job.osgi;

import static org.osgi.service.component.annotations.ReferenceCardinality.MULTIPLE;
import static org.osgi.service.component.annotations.ReferencePolicy.DYNAMIC;

import io.jshmem.internal.Engine;
import io.jshmem.internal.Host;
import io.jshmem.job.PeLifecycle;
import io.jshmem.management.InfoReport;
import io.jshmem.runtime.DataPlaneFactory;
import io.jshmem.runtime.config.Settings;
import io.jshmem.runtime.select.JobSetup;
import io.jshmem.spi.AtomicComponent;
import io.jshmem.spi.BootstrapComponent;
import io.jshmem.spi.Component;
import io.jshmem.spi.ConsensusComponent;
import io.jshmem.spi.DirectoryComponent;
import io.jshmem.spi.LockComponent;
import io.jshmem.spi.MemheapComponent;
import io.jshmem.spi.P2pComponent;
import io.jshmem.spi.Parameter;
import io.jshmem.spi.ScollComponent;
import io.jshmem.spi.SpmlComponent;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;

/**
 * The Declarative Services component that starts jshmem. It offers the {@link Engine} to whoever
 * has embedded the framework. In any other container it joins a job by itself.
 */
@org.osgi.service.component.annotations.Component(
    immediate = true,
    configurationPid = "io.jshmem",
    // All are optional and dynamic, so that selection can report a missing one with a clear
    // message.
    reference = {
      @Reference(
          name = "atomic",
          service = AtomicComponent.class,
          cardinality = MULTIPLE,
          policy = DYNAMIC,
          bind = "add",
          unbind = "remove"),
      @Reference(
          name = "bootstrap",
          service = BootstrapComponent.class,
          cardinality = MULTIPLE,
          policy = DYNAMIC,
          bind = "add",
          unbind = "remove"),
      @Reference(
          name = "consensus",
          service = ConsensusComponent.class,
          cardinality = MULTIPLE,
          policy = DYNAMIC,
          bind = "add",
          unbind = "remove"),
      @Reference(
          name = "directory",
          service = DirectoryComponent.class,
          cardinality = MULTIPLE,
          policy = DYNAMIC,
          bind = "add",
          unbind = "remove"),
      @Reference(
          name = "lock",
          service = LockComponent.class,
          cardinality = MULTIPLE,
          policy = DYNAMIC,
          bind = "add",
          unbind = "remove"),
      @Reference(
          name = "memheap",
          service = MemheapComponent.class,
          cardinality = MULTIPLE,
          policy = DYNAMIC,
          bind = "add",
          unbind = "remove"),
      @Reference(
          name = "p2p",
          service = P2pComponent.class,
          cardinality = MULTIPLE,
          policy = DYNAMIC,
          bind = "add",
          unbind = "remove"),
      @Reference(
          name = "scoll",
          service = ScollComponent.class,
          cardinality = MULTIPLE,
          policy = DYNAMIC,
          bind = "add",
          unbind = "remove")
    })
public final class JobComponent implements Engine {

  private final BundleContext context;
  private final OsgiContainer container;
  private @Nullable ContainerPe pe;

  /**
   * The installers are the embedder's hook for the bundles that it defers. A container has none.
   */
  @Activate
  public JobComponent(
      BundleContext context,
      Map<String, Object> configuration,
      @Reference DataPlaneFactory dataPlanes,
      @Reference(target = "(io.jshmem.installs=io.jshmem.deferred)") List<Runnable> installers) {
    this.context = context;
    this.container = new OsgiContainer(context, dataPlanes, installers, configuration);
  }

  @Activate
  synchronized void activate() {
    if (context.getProperty(EMBEDDED) == null) {
      pe = new ContainerPe(context, container);
      pe.start();
    }
  }

  @Modified
  synchronized void modified(Map<String, Object> configuration) {
    Set<String> changed = container.configure(configuration);
    if (pe != null && !pe.canApplyLive(changed)) {
      deactivate();
      activate();
    }
  }

  @Deactivate
  synchronized void deactivate() {
    if (pe != null) {
      pe.stop();
      pe = null;
    }
  }

  void add(Component component) {
    container.others.add(component);
  }

  /** Restarts the PE if it uses the component, because the job's memory layout depends on that. */
  synchronized void remove(Component component) {
    boolean needed = pe != null && pe.needs(component);
    if (needed) {
      deactivate();
    }
    container.others.remove(component);
    if (needed && !containerStops()) {
      activate();
    }
  }

  @Reference(cardinality = MULTIPLE, policy = DYNAMIC)
  void addTransport(SpmlComponent transport) {
    container.add(transport);
  }

  /** Blocks until the transport is out of use, and so holds up its bundle's stop. */
  void removeTransport(SpmlComponent transport) {
    // When the whole container stops, this is the last moment to leave in good order.
    if (containerStops()) {
      deactivate();
    }
    container.remove(transport);
  }

  @Override
  public HostedPe createPe(Host host) {
    return new PeLifecycle(host, container);
  }

  @Override
  public String describe(Host host) {
    var _ = container.startDeferred();
    JobSetup setup = container.setup(host);
    return InfoReport.of(setup.catalog(), setup.job());
  }

  @Override
  public Optional<String> setting(Host host, String parameter) {
    Settings settings = container.setup(host).job().settings();
    return Optional.of(Parameter.text(parameter, "", ""))
        .filter(settings::isSet)
        .map(settings::get);
  }

  @Override
  public Needs needs(Host host) {
    JobSetup setup = container.setup(host);
    return InfoReport.needs(setup.catalog(), setup.job());
  }

  private boolean containerStops() {
    return context.getBundle(Constants.SYSTEM_BUNDLE_LOCATION).getState() == Bundle.STOPPING;
  }
}
