package io.jshmem.atomic.hardware;

import io.jshmem.spi.AtomicComponent;
import io.jshmem.spi.Atomics;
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
    return new HardwareAtomics(pe);
  }
}
