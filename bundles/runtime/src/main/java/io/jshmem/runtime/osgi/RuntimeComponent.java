package io.jshmem.runtime.osgi;

import io.jshmem.internal.Engine;
import io.jshmem.internal.Host;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.config.Settings;
import io.jshmem.runtime.config.Sources;
import io.jshmem.runtime.job.PeSeat;
import io.jshmem.runtime.job.Setup;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.select.Report;
import io.jshmem.spi.AtomicComponent;
import io.jshmem.spi.BootstrapComponent;
import io.jshmem.spi.Candidate;
import io.jshmem.spi.LockComponent;
import io.jshmem.spi.MemheapComponent;
import io.jshmem.spi.P2pComponent;
import io.jshmem.spi.ScollComponent;
import io.jshmem.spi.SpmlComponent;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/**
 * The runtime in its container. It offers the {@link Engine} to an embedder; with none, it joins a
 * job by itself. A change of its configuration restarts it.
 */
@Component(immediate = true, configurationPid = "io.jshmem")
public final class RuntimeComponent implements Engine {
  // The references are optional and dynamic: one that is missing is reported by selection, in
  // words.
  @Reference volatile List<BootstrapComponent> bootstraps = List.of();
  @Reference volatile List<MemheapComponent> allocators = List.of();
  @Reference volatile List<SpmlComponent> transports = List.of();
  @Reference volatile List<AtomicComponent> atomics = List.of();
  @Reference volatile List<LockComponent> locks = List.of();
  @Reference volatile List<ScollComponent> collectives = List.of();

  @Reference volatile List<P2pComponent> messengers = List.of();

  private final BundleContext context;
  private final Map<String, Object> configuration;
  private final @Nullable Guest guest;

  @Activate
  public RuntimeComponent(BundleContext context, Map<String, Object> configuration) {
    this.context = context;
    this.configuration = configuration;
    this.guest =
        context.getProperty(EMBEDDED) == null
            ? new Guest(context, this::candidates, this::setup)
            : null;
  }

  @Activate
  void activate() {
    if (guest != null) {
      guest.start();
    }
  }

  @Deactivate
  void deactivate() {
    if (guest != null) {
      guest.stop();
    }
  }

  @Override
  public Seat seat(Host host) {
    return new PeSeat(host, this::setup);
  }

  @Override
  public String describe(Host host) {
    Setup setup = setup(host);
    return Report.of(setup.catalog(), setup.job());
  }

  private Setup setup(Host host) {
    Settings settings = new Settings(Sources.gather(host, configuration));
    // Before the settings are checked, as these components have parameters too.
    synchronized (this) {
      host.componentFolders().forEach(folder -> ComponentFolder.install(context, folder));
      settings
          .get(Parameters.COMPONENT_PATH)
          .ifPresent(folder -> ComponentFolder.install(context, folder));
    }
    Catalog catalog = new Catalog(candidates());
    settings.requireValid(catalog.parameters());
    return new Setup(catalog, new ConfiguredJob(settings, host));
  }

  private List<Candidate> candidates() {
    return Stream.of(bootstraps, allocators, transports, atomics, locks, collectives, messengers)
        .<Candidate>flatMap(List::stream)
        .toList();
  }
}
