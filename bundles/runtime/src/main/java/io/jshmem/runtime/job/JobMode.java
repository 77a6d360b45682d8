package io.jshmem.runtime.job;

import io.jshmem.internal.Host;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.control.JobLog;
import io.jshmem.runtime.control.LogAgreements;
import io.jshmem.runtime.control.PeerWatch;
import io.jshmem.runtime.failure.FencingTable;
import io.jshmem.runtime.failure.PeerMonitor;
import io.jshmem.runtime.lock.Locks;
import io.jshmem.runtime.memory.Lifelines;
import io.jshmem.runtime.pe.AbortPolicy;
import io.jshmem.runtime.pe.ContinuePolicy;
import io.jshmem.runtime.pe.FailurePolicy;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.route.Debts;
import io.jshmem.runtime.team.Agreements;
import io.jshmem.runtime.transport.Transports;
import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import java.util.Optional;
import java.util.function.LongSupplier;

/** The parts of a PE that depend on whether its job goes on after a death. */
enum JobMode {
  /** Any death ends the job, so nothing is kept or checked for a recovery. */
  ABORT {
    @Override
    Optional<Lifelines> lifelines() {
      return Optional.empty();
    }

    @Override
    Optional<Debts> debts() {
      return Optional.empty();
    }

    @Override
    FailurePolicy policy(LocalPe pe, Rendezvous rendezvous) {
      return new AbortPolicy(pe.job(), pe.routes(), pe.waits(), pe.presence(), rendezvous);
    }

    @Override
    Agreements agreements(LocalPe pe, JobLog log) {
      return new LogAgreements(pe, log).withoutFailures();
    }

    @Override
    Locks locks(LocalPe pe, Ground ground, LongSupplier tokenRanges, FencingTable fencing) {
      return Locks.plain(pe, ground.choices().lock(), tokenRanges);
    }

    @Override
    PeerWatch peerWatch(LocalPe pe, Ground ground, Transports transports, FencingTable fencing) {
      return new PeerWatch() {};
    }

    @Override
    Runnable chores(Transports transports) {
      return transports::watchPeers;
    }

    @Override
    void onJoined(Host host) {}

    @Override
    Departure leaveAtOnce(JoinedPe pe) {
      return pe.leave();
    }

    @Override
    boolean keepsItsPlace() {
      return false;
    }
  },

  /** The survivors go on, and a PE that has failed can rejoin. */
  CONTINUE {
    @Override
    Optional<Lifelines> lifelines() {
      return Optional.of(new Lifelines());
    }

    @Override
    Optional<Debts> debts() {
      return Optional.of(new Debts());
    }

    @Override
    FailurePolicy policy(LocalPe pe, Rendezvous rendezvous) {
      return new ContinuePolicy(pe.members(), pe.updater());
    }

    @Override
    Agreements agreements(LocalPe pe, JobLog log) {
      return new LogAgreements(pe, log);
    }

    @Override
    Locks locks(LocalPe pe, Ground ground, LongSupplier tokenRanges, FencingTable fencing) {
      return Locks.recoverable(
          pe, ground.choices().lock(), tokenRanges, fencing, ground.log()::requireMajority);
    }

    @Override
    PeerWatch peerWatch(LocalPe pe, Ground ground, Transports transports, FencingTable fencing) {
      return new PeerMonitor(
          pe, ground.regions(), ground.rendezvous(), transports, fencing, ground.log().address());
    }

    @Override
    Runnable chores(Transports transports) {
      return () -> {};
    }

    @Override
    void onJoined(Host host) {
      host.dispensable();
    }

    @Override
    Departure leaveAtOnce(JoinedPe pe) {
      return pe.resign();
    }

    @Override
    boolean keepsItsPlace() {
      return true;
    }
  };

  /** A PE that is alone has nobody to outlive, whatever its settings say. */
  static JobMode of(Job job) {
    return job.size() > 1 && job.get(Parameters.ON_FAILURE).equals("continue") ? CONTINUE : ABORT;
  }

  abstract Optional<Lifelines> lifelines();

  abstract Optional<Debts> debts();

  abstract FailurePolicy policy(LocalPe pe, Rendezvous rendezvous);

  abstract Agreements agreements(LocalPe pe, JobLog log);

  abstract Locks locks(LocalPe pe, Ground ground, LongSupplier tokenRanges, FencingTable fencing);

  abstract PeerWatch peerWatch(
      LocalPe pe, Ground ground, Transports transports, FencingTable fencing);

  /** Returns what the control thread does several times a second. */
  abstract Runnable chores(Transports transports);

  /** Tells the host what this PE's end means for the job. */
  abstract void onJoined(Host host);

  /** Leaves without waiting for the others to close. */
  abstract Departure leaveAtOnce(JoinedPe pe);

  /** Returns whether a PE that has closed stays a member, and serves, until all have. */
  abstract boolean keepsItsPlace();
}
