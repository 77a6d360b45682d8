package io.jshmem.runtime;

import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.select.SelectedComponents;
import io.jshmem.runtime.util.EventRecorder;
import io.jshmem.spi.Rendezvous;
import org.osgi.service.component.annotations.Component;

/**
 * The runtime's OSGi service. Whatever runs a PE depends on it, so the PE leaves its job when this
 * bundle stops.
 */
@Component(service = DataPlaneFactory.class)
public final class DataPlaneFactory {
  /** Returns the data plane of a PE that has mapped its same-host peers and has no routes yet. */
  public DataPlane create(
      ConfiguredJob job,
      SelectedComponents components,
      Regions regions,
      MembershipView members,
      Rendezvous rendezvous,
      EventRecorder events) {
    return new DataPlane(job, components, regions, members, rendezvous, events);
  }
}
