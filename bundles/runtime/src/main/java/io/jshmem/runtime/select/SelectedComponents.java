package io.jshmem.runtime.select;

import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.spi.AtomicComponent;
import io.jshmem.spi.BootstrapComponent;
import io.jshmem.spi.Component;
import io.jshmem.spi.ConsensusComponent;
import io.jshmem.spi.Job;
import io.jshmem.spi.LockComponent;
import io.jshmem.spi.MemheapComponent;
import io.jshmem.spi.P2pComponent;
import io.jshmem.spi.ScollComponent;
import io.jshmem.spi.SpmlComponent;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** The components that this PE has selected. */
public record SelectedComponents(
    BootstrapComponent bootstrap,
    ConsensusComponent consensus,
    MemheapComponent memheap,
    List<SpmlComponent> transports,
    AtomicComponent atomic,
    List<AtomicComponent> atomics,
    LockComponent lock,
    ScollComponent scoll,
    P2pComponent p2p) {
  public static SelectedComponents of(Catalog catalog, ConfiguredJob job) {
    AtomicComponent atomic = select(Framework.ATOMIC, catalog, job).best();
    return new SelectedComponents(
        select(Framework.BOOTSTRAP, catalog, job).best(),
        select(Framework.CONSENSUS, catalog, job).best(),
        select(Framework.MEMHEAP, catalog, job).best(),
        select(Framework.SPML, catalog, job).usable(),
        atomic,
        atomicsToOpen(catalog, job, atomic),
        select(Framework.LOCK, catalog, job).best(),
        select(Framework.SCOLL, catalog, job).best(),
        select(Framework.P2P, catalog, job).best());
  }

  /** Returns the component of each framework on which all PEs must agree, which is all but spml. */
  public SortedMap<String, String> names() {
    SortedMap<String, String> names = new TreeMap<>();
    names.put(Framework.BOOTSTRAP.name(), bootstrap.name());
    names.put(Framework.CONSENSUS.name(), consensus.name());
    names.put(Framework.MEMHEAP.name(), memheap.name());
    names.put(Framework.ATOMIC.name(), atomic.name());
    names.put(Framework.LOCK.name(), lock.name());
    names.put(Framework.SCOLL.name(), scoll.name());
    names.put(Framework.P2P.name(), p2p.name());
    return names;
  }

  /** Returns the atomic components that a swap could select, sorted by name. */
  private static List<AtomicComponent> atomicsToOpen(
      Catalog catalog, Job job, AtomicComponent first) {
    return job.get(Parameters.ATOMIC_SWAPPABLE)
        ? catalog.of(Framework.ATOMIC).stream()
            .filter(component -> component.obstacle(job).isEmpty())
            .toList()
        : List.of(first);
  }

  private static <C extends Component> Selection<C> select(
      Framework<C> framework, Catalog catalog, ConfiguredJob job) {
    Selection<C> selection = new Selection<>(framework, catalog, job);
    if (job.get(Parameters.DEBUG)) {
      job.log(System.Logger.Level.DEBUG, framework.name() + ": " + selection);
    }
    return selection;
  }
}
