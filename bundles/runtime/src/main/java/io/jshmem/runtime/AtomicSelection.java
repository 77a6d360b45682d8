package io.jshmem.runtime;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.route.SwappableAtomics;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.select.Framework;
import io.jshmem.runtime.select.Selection;
import io.jshmem.spi.AtomicComponent;
import io.jshmem.spi.Atomics;
import io.jshmem.spi.Pe;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code atomic} component that this PE uses, which a running job can swap for another. */
public final class AtomicSelection {
  private final Routes routes;
  private final Map<String, Atomics> opened = new HashMap<>();
  private final @Nullable SwappableAtomics swappable;
  private volatile String name;
  private boolean held;

  /** Opens every component that a swap could select, as each reserves words on all PEs. */
  AtomicSelection(Pe pe, Routes routes, List<AtomicComponent> components, String first) {
    this.routes = routes;
    this.name = first;
    components.forEach(component -> opened.put(component.name(), component.open(pe)));
    this.swappable =
        pe.job().get(Parameters.ATOMIC_SWAPPABLE) ? new SwappableAtomics(named(first)) : null;
    routes.use(swappable != null ? swappable : named(first));
  }

  public String name() {
    return name;
  }

  /** Returns whether a component leaves its atomics to the transports. */
  public boolean needsTransports(String component) {
    return named(component).isProcessorOnMapped();
  }

  /** Returns the component that these settings select, and throws if no swap to it is possible. */
  public String choose(Catalog catalog, ConfiguredJob job) {
    String wanted = new Selection<>(Framework.ATOMIC, catalog, job).best().name();
    if (!opened.containsKey(wanted)) {
      String reason =
          swappable == null
              ? ": that needs a mark on each atomic in flight; start the job with atomic.swappable=true"
              : ", which could not run when the job started";
      throw new ShmemException("atomic cannot change from " + name + " to " + wanted + reason);
    }
    return wanted;
  }

  public void hold(Duration timeout) {
    held = true;
    requireNonNull(swappable).hold(timeout);
    routes.quiet();
  }

  public void resume(String next) {
    if (held) {
      held = false;
      name = next;
      requireNonNull(swappable).resume(named(next));
    }
  }

  private Atomics named(String component) {
    return requireNonNull(opened.get(component));
  }
}
