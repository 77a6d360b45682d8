package io.jshmem.management;

import io.jshmem.control.routing.Transports;
import io.jshmem.control.swap.Reconfigurations;
import io.jshmem.runtime.AtomicSelection;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.route.TrafficCounters;
import io.jshmem.runtime.wait.WaitEngine;
import java.util.List;

/** Reads this PE's status. Thread-safe, and never blocks. */
record StatusSource(
    LocalPe pe,
    MembershipView membership,
    Routes routes,
    Transports transports,
    AtomicSelection atomics,
    Reconfigurations reconfigurations) {
  /** Returns the status. The caller supplies the waits, because describing them may block. */
  PeStatus read(List<WaitEngine.WaitInfo> waits) {
    int me = pe.job().pe();
    return new PeStatus(
        me,
        pe.isClosed(),
        membership.hasMajority(),
        ProcessHandle.current().pid(),
        transports.bestInUse(),
        atomics.name(),
        reconfigurations.swaps(),
        transports.failovers(),
        routes
            .all()
            .filter(peer -> peer.pe() != me)
            .map(peer -> new PeStatus.Link(peer.pe(), peer.transport(), peer.switcher().traffic()))
            .toList(),
        waits);
  }

  /** Returns the total traffic of all routes. */
  TrafficCounters.Counts traffic() {
    return routes
        .all()
        .map(peer -> peer.switcher().traffic())
        .reduce(TrafficCounters.Counts.ZERO, TrafficCounters.Counts::plus);
  }
}
