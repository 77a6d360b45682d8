package io.jshmem.atomic.hardware;

import io.jshmem.StartupException;
import io.jshmem.spi.AtomicComponent;
import io.jshmem.spi.Atomics;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Pe;
import org.osgi.service.component.annotations.Component;

/** Offers {@link HardwareAtomics}. */
@Component
public final class HardwareComponent implements AtomicComponent {
  @Override
  public String name() {
    return "hardware";
  }

  @Override
  public int priority() {
    return 50;
  }

  @Override
  public Atomics open(Pe pe) {
    for (int peer = 0; peer < pe.job().size(); peer++) {
      if (pe.window(peer).route() instanceof Endpoint endpoint && !endpoint.hasAtomics()) {
        throw new StartupException(
            "the transport to PE " + peer + " has no atomics of its own; set atomic=basic");
      }
    }
    return new HardwareAtomics(pe);
  }
}
