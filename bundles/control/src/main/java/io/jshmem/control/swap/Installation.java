package io.jshmem.control.swap;

import io.jshmem.internal.Host;
import io.jshmem.runtime.DataPlaneFactory;
import io.jshmem.runtime.select.JobSetup;
import io.jshmem.spi.Component;
import io.jshmem.spi.SpmlComponent;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** What a PE draws on in its container, and what can change there while it runs. Thread-safe. */
public interface Installation {
  /** A running PE that must let go of a transport before its bundle stops. */
  interface TransportUser {
    /** Returns a future that is complete once nothing of the component is in use. */
    CompletableFuture<?> release(SpmlComponent component);
  }

  /** Installs the users' components, and returns all with settings that are valid for them. */
  JobSetup setup(Host host);

  /** Returns the service of the runtime's bundle. */
  DataPlaneFactory dataPlanes();

  /** Returns the transports that are there now, the latest last. */
  List<SpmlComponent> transports();

  /** Returns all components that are there now. */
  List<Component> components();

  /** Returns the properties from Configuration Admin. */
  Map<String, ?> configuration();

  /** Tells the user of each transport that goes, until the result is closed. */
  AutoCloseable admit(TransportUser user);
}
