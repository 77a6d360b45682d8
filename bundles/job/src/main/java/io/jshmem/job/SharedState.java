package io.jshmem.job;

import io.jshmem.control.driver.ControlThread;
import io.jshmem.control.swap.ComponentContainer;
import io.jshmem.names.NameTable;
import io.jshmem.replicated.ObjectTable;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.select.Framework;
import io.jshmem.runtime.select.Selection;
import io.jshmem.spi.ConsensusComponent;
import io.jshmem.spi.DirectoryComponent;
import io.jshmem.spi.Rendezvous;
import java.util.List;
import java.util.function.Supplier;

/**
 * The parts of the job's state machine that other bundles supply, and the log that drives them.
 *
 * @param directory is selected at its first use, so that a container can do without one, or get it
 *     later
 */
record SharedState(
    ControlThread log,
    NameTable names,
    ObjectTable objects,
    Supplier<DirectoryComponent> directory) {
  /** Opens this PE's end of the log, with no contacts for a job that starts. */
  static SharedState open(
      ConfiguredJob job,
      ConsensusComponent consensus,
      ComponentContainer container,
      Rendezvous rendezvous,
      List<String> contacts,
      Teardown teardown) {
    // It must not capture the first catalog, which would keep replaced bundles loaded.
    Supplier<DirectoryComponent> directory =
        () -> new Selection<>(Framework.DIRECTORY, new Catalog(container.components()), job).best();
    ObjectTable objects =
        teardown.add(
            new ObjectTable(
                () -> directory.get().open(job), job.get(Parameters.STORE).isPresent()));
    return new SharedState(
        teardown.add(new ControlThread(job, consensus, rendezvous, contacts)),
        new NameTable(Regions.layoutFor(job).namedBytes()),
        objects,
        directory);
  }
}
