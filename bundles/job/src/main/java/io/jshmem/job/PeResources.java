package io.jshmem.job;

import io.jshmem.control.driver.ControlThread;
import io.jshmem.control.swap.ComponentContainer;
import io.jshmem.names.local.LocalStoreEnvironment;
import io.jshmem.names.store.Store;
import io.jshmem.replicated.local.ReplicatedObjects;
import io.jshmem.replicated.store.ObjectFolder;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.memory.SharedMemory;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.select.JobSetup;
import io.jshmem.runtime.select.SelectedComponents;
import io.jshmem.spi.Rendezvous;
import java.net.InetAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What must exist before a {@link JoinedPe} can be built. */
record PeResources(
    ConfiguredJob job,
    SelectedComponents components,
    ComponentContainer container,
    Catalog catalog,
    Rendezvous rendezvous,
    SharedState state,
    Regions regions,
    @Nullable Store store,
    @Nullable ObjectFolder objectFolder) {
  /** Opens the store, if there is one, and creates the region. */
  static PeResources prepare(
      JobSetup setup,
      SelectedComponents components,
      ComponentContainer container,
      Rendezvous rendezvous,
      SharedState state,
      int pesOnHost,
      Teardown teardown) {
    ConfiguredJob job = setup.job();
    Store store =
        job.get(Parameters.STORE)
            .filter(_ -> !job.isOpen())
            .map(
                folder ->
                    teardown.add(
                        Store.open(job, folder, job.givenName(), new LocalStoreEnvironment(job))))
            .orElse(null);
    ObjectFolder objects =
        job.get(Parameters.STORE)
            .map(folder -> teardown.add(ReplicatedObjects.openFolder(folder, job)))
            .orElse(null);
    Regions regions =
        teardown.add(
            new Regions(
                job,
                Optional.ofNullable(store).map(opened -> opened.data().path()),
                JobMode.of(job).livenessLocks()));
    regions.create(pesOnHost);
    return new PeResources(
        job, components, container, setup.catalog(), rendezvous, state, regions, store, objects);
  }

  ControlThread log() {
    return state.log();
  }

  /** Returns an id of this host, which is the same for the PEs that no network separates. */
  static String host(Rendezvous rendezvous) {
    return rendezvous.seesDeaths()
        ? ""
        : SharedMemory.info().values()
            + rendezvous.networkAddress().map(InetAddress::getHostAddress).orElse("");
  }
}
