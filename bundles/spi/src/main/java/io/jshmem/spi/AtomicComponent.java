package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/** The {@code atomic} framework: who performs atomics. All PEs of a job use the same component. */
@ConsumerType
public interface AtomicComponent extends Component {
  /** Returns the atomics of one PE. */
  Atomics open(Pe pe);
}
