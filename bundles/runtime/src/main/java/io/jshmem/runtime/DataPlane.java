package io.jshmem.runtime;

import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.memory.PrivateLayout;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.DepartureFlags;
import io.jshmem.runtime.pe.FailurePolicy;
import io.jshmem.runtime.pe.FencingTable;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipUpdater;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.pe.Presence;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.util.EventRecorder;
import io.jshmem.runtime.wait.ProgressThread;
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.MessageEngine;

/**
 * The parts of one PE's data plane. Only the classes that assemble the other bundles hold this, and
 * they hand each class the parts that it needs.
 */
public record DataPlane(
    ConfiguredJob job,
    Regions regions,
    PrivateLayout layout,
    EventRecorder events,
    WaitEngine waits,
    Routes routes,
    MembershipView members,
    MembershipUpdater updater,
    DepartureFlags departures,
    FailurePolicy policy,
    Presence presence,
    FencingTable fencing,
    LocalPe pe,
    AtomicSelection atomics,
    MessageEngine messageEngine) {

  /**
   * Starts the progress thread, which runs a check at each tick and ring. Closing the result ends
   * it.
   */
  public AutoCloseable startProgressThread(Runnable check) {
    Runnable checks =
        () -> {
          presence.watch();
          check.run();
        };
    return new ProgressThread(job.pe(), waits, checks, policy::onThreadFailure);
  }

  /** Makes the program's calls throw, blocked ones too. The transports keep serving the peers. */
  public void closeForProgram() {
    updater.stopReporting();
    pe.close();
  }
}
