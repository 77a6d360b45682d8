package io.jshmem.runtime.lock;

import io.jshmem.runtime.failure.ShutOuts;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.spi.Line;
import io.jshmem.spi.LockComponent;

/** Makes a PE's locks. Thread-safe. */
public record Locks(LocalPe pe, LockComponent component, ShutOuts shutOuts) {
  /** Returns the size of one lock. */
  public long bytes() {
    return Site.ownBytes(pe.job()) + component.bytes(pe.job().size());
  }

  Line lineAt(Site site) {
    return pe.job().outlivesFailures()
        ? new GuardedLine(site, component, shutOuts)
        : component.open(site);
  }
}
