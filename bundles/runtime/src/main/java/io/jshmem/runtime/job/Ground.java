package io.jshmem.runtime.job;

import io.jshmem.names.NameTable;
import io.jshmem.names.store.Store;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.control.ControlThread;
import io.jshmem.runtime.control.Installation;
import io.jshmem.runtime.memory.LocalStoreEnvironment;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.memory.SharedMemory;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.select.Setup;
import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** What a PE is built on. */
record Ground(
    ConfiguredJob job,
    Choices choices,
    Installation installation,
    Catalog catalog,
    Rendezvous rendezvous,
    ControlThread log,
    NameTable names,
    Regions regions,
    @Nullable Store store) {
  /** Opens the store, if there is one, and creates the region. */
  static Ground prepare(
      Setup setup,
      Choices choices,
      Installation installation,
      Rendezvous rendezvous,
      ControlThread log,
      NameTable names,
      int pesOnHost,
      Teardown teardown) {
    ConfiguredJob job = setup.job();
    Store store =
        job.get(Parameters.STORE)
            .map(
                folder ->
                    teardown.add(
                        Store.open(job, folder, job.givenName(), new LocalStoreEnvironment(job))))
            .orElse(null);
    Regions regions =
        teardown.add(
            new Regions(job, store == null ? null : store.data(), JobMode.of(job).lifelines()));
    regions.create(pesOnHost);
    return new Ground(
        job, choices, installation, setup.catalog(), rendezvous, log, names, regions, store);
  }

  static NameTable emptyNames(Job job) {
    return new NameTable(Regions.layoutFor(job).namedBytes());
  }

  /** Returns what is the same for the PEs that no network separates. */
  static String host(Rendezvous rendezvous) {
    return rendezvous.seesDeaths()
        ? ""
        : SharedMemory.card().values()
            + rendezvous.networkAddress().map(InetAddress::getHostAddress).orElse("");
  }
}
