package io.jshmem.atomic.basic;

import io.jshmem.spi.AtomicComponent;
import io.jshmem.spi.Atomics;
import io.jshmem.spi.Pe;
import org.osgi.service.component.annotations.Component;

/** Offers {@link SoftwareAtomics}. */
@Component
public final class BasicAtomicComponent implements AtomicComponent {
  @Override
  public String name() {
    return "basic";
  }

  @Override
  public int priority() {
    return 10;
  }

  @Override
  public Atomics open(Pe pe) {
    SoftwareAtomics atomics = new SoftwareAtomics(pe);
    pe.addListener(atomics);
    return atomics;
  }
}
