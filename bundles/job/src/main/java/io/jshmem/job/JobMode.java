package io.jshmem.job;

import io.jshmem.control.failure.PeerWatch;
import io.jshmem.control.plane.ControlParts;
import io.jshmem.internal.Host;
import io.jshmem.runtime.DataPlane;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.lock.Locks;
import io.jshmem.runtime.lock.PlainLocks;
import io.jshmem.runtime.lock.RecoverableLocks;
import io.jshmem.runtime.memory.LivenessLocks;
import io.jshmem.runtime.team.TeamAgreements;
import io.jshmem.spi.Rendezvous;
import java.util.Optional;
import java.util.function.LongSupplier;

/** The parts of a PE that depend on whether its job goes on after a death. */
enum JobMode {
  /** Any death ends the job, so nothing is kept or checked for a recovery. */
  ABORT {
    @Override
    Optional<LivenessLocks> livenessLocks() {
      return Optional.empty();
    }

    @Override
    TeamAgreements agreements(TeamAgreements throughLog) {
      return throughLog.withoutFailures();
    }

    @Override
    Locks locks(DataPlane data, PeResources resources, LongSupplier tokenRanges) {
      return new PlainLocks(
          data.pe(), data.routes(), data.members(), resources.components().lock(), tokenRanges);
    }

    @Override
    PeerWatch peerWatch(ControlParts parts, Rendezvous rendezvous, String jobId) {
      return parts.ringWatch();
    }

    @Override
    void onJoined(Host host) {}

    @Override
    Departure leaveAtOnce(JoinedPe pe) {
      return pe.leave();
    }
  },

  /** The survivors go on, and a PE that has failed can rejoin. */
  CONTINUE {
    @Override
    Optional<LivenessLocks> livenessLocks() {
      return Optional.of(new LivenessLocks());
    }

    @Override
    TeamAgreements agreements(TeamAgreements throughLog) {
      return throughLog;
    }

    @Override
    Locks locks(DataPlane data, PeResources resources, LongSupplier tokenRanges) {
      return new RecoverableLocks(
          data.pe(),
          data.routes(),
          data.members(),
          resources.components().lock(),
          tokenRanges,
          data.fencing(),
          resources.log()::requireMajority);
    }

    @Override
    PeerWatch peerWatch(ControlParts parts, Rendezvous rendezvous, String jobId) {
      return parts.peerMonitor(rendezvous, jobId);
    }

    @Override
    void onJoined(Host host) {
      host.faultTolerant();
    }

    @Override
    Departure leaveAtOnce(JoinedPe pe) {
      return pe.resign();
    }
  };

  static JobMode of(ConfiguredJob job) {
    return job.survivesFailures() ? CONTINUE : ABORT;
  }

  abstract Optional<LivenessLocks> livenessLocks();

  abstract TeamAgreements agreements(TeamAgreements throughLog);

  abstract Locks locks(DataPlane data, PeResources resources, LongSupplier tokenRanges);

  abstract PeerWatch peerWatch(ControlParts parts, Rendezvous rendezvous, String jobId);

  /** Tells the host whether the job would survive this PE's failure. */
  abstract void onJoined(Host host);

  /** Leaves without waiting for the others to close. */
  abstract Departure leaveAtOnce(JoinedPe pe);
}
