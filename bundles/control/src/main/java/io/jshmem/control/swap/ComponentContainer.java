package io.jshmem.control.swap;

import io.jshmem.internal.Host;
import io.jshmem.runtime.DataPlaneFactory;
import io.jshmem.runtime.select.JobSetup;
import io.jshmem.spi.Component;
import io.jshmem.spi.SpmlComponent;
import java.util.List;
import java.util.Map;

/**
 * The components and the configuration that a PE's container provides. Both can change while the PE
 * runs. Thread-safe.
 */
public interface ComponentContainer {

  /** Installs the users' own components, and returns all components with the validated settings. */
  JobSetup setup(Host host);

  /** Returns the factory that the runtime's bundle offers. */
  DataPlaneFactory dataPlanes();

  /** Returns the transports that are there now, the latest last. */
  List<SpmlComponent> transports();

  /** Returns all components that are there now. */
  List<Component> components();

  /**
   * Starts the components that an embedded framework has {@linkplain
   * io.jshmem.runtime.select.DeferredComponents deferred}, unless they run already, and returns
   * them.
   */
  List<Component> startDeferred();

  /** Returns the properties from Configuration Admin. */
  Map<String, ?> configuration();

  /**
   * Has a running PE release each transport before its bundle stops, until the result is closed.
   */
  AutoCloseable register(Reconfigurations user);
}
