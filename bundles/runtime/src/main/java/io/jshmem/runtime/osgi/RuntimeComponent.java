package io.jshmem.runtime.osgi;

import io.jshmem.internal.Engine;
import io.jshmem.internal.Host;
import io.jshmem.runtime.job.PeSeat;
import io.jshmem.runtime.select.Report;
import io.jshmem.runtime.select.Setup;
import io.jshmem.spi.AtomicComponent;
import io.jshmem.spi.BootstrapComponent;
import io.jshmem.spi.Candidate;
import io.jshmem.spi.DirectoryComponent;
import io.jshmem.spi.LockComponent;
import io.jshmem.spi.MemheapComponent;
import io.jshmem.spi.P2pComponent;
import io.jshmem.spi.ScollComponent;
import io.jshmem.spi.SpmlComponent;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/**
 * The runtime in its container. It offers the {@link Engine} to an embedder; with none, it joins a
 * job by itself.
 */
@Component(immediate = true, configurationPid = "io.jshmem")
public final class RuntimeComponent implements Engine {
  // The references are optional and dynamic: one that is missing is reported by selection, in
  // words.
  @Reference volatile List<BootstrapComponent> bootstraps = List.of();
  @Reference volatile List<MemheapComponent> allocators = List.of();

  @Reference volatile List<AtomicComponent> atomics = List.of();
  @Reference volatile List<LockComponent> locks = List.of();
  @Reference volatile List<ScollComponent> collectives = List.of();

  @Reference volatile List<P2pComponent> messengers = List.of();
  @Reference volatile List<DirectoryComponent> directories = List.of();

  private final BundleContext context;
  private final Container container;
  private @Nullable Guest guest;

  @Activate
  public RuntimeComponent(BundleContext context, Map<String, Object> configuration) {
    this.context = context;
    this.container = new Container(context, configuration, this::others);
  }

  @Activate
  synchronized void activate() {
    if (context.getProperty(EMBEDDED) == null) {
      guest = new Guest(context, container::candidates, container);
      guest.start();
    }
  }

  @Modified
  synchronized void modified(Map<String, Object> configuration) {
    Set<String> changed = container.configure(configuration);
    if (guest != null && !guest.staysFor(changed)) {
      deactivate();
      activate();
    }
  }

  @Deactivate
  synchronized void deactivate() {
    if (guest != null) {
      guest.stop();
      guest = null;
    }
  }

  @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
  void addTransport(SpmlComponent transport) {
    container.add(transport);
  }

  /** Blocks until the transport is out of use, and so holds up its bundle's stop. */
  void removeTransport(SpmlComponent transport) {
    // When the whole container stops, this is the last moment to leave in good order.
    if (context.getBundle(Constants.SYSTEM_BUNDLE_LOCATION).getState() == Bundle.STOPPING) {
      deactivate();
    }
    container.remove(transport);
  }

  @Override
  public Seat seat(Host host) {
    return new PeSeat(host, container);
  }

  @Override
  public String describe(Host host) {
    Setup setup = container.setup(host);
    return Report.of(setup.catalog(), setup.job());
  }

  private List<Candidate> others() {
    return Stream.of(bootstraps, allocators, atomics, locks, collectives, messengers, directories)
        .<Candidate>flatMap(List::stream)
        .toList();
  }
}
