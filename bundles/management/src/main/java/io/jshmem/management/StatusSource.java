package io.jshmem.management;

import io.jshmem.control.routing.Transports;
import io.jshmem.control.swap.Reconfigurations;
import io.jshmem.runtime.AtomicSelection;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.route.TrafficCounters;
import io.jshmem.runtime.wait.WaitEngine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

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
            .filter(
                peer -> peer.pe() != me && !(pe.job().isOpen() && membership.hasFailed(peer.pe())))
            .map(peer -> new PeStatus.Link(peer.pe(), peer.transport(), peer.switcher().traffic()))
            .toList(),
        waits);
  }

  /** Returns the data plane's metrics. */
  Map<String, Long> metrics() {
    Map<String, Long> metrics = new HashMap<>();
    metrics.put("swaps", reconfigurations.swaps());
    metrics.put("failovers", transports.failovers());
    metrics.put("waiting-threads", (long) pe.waits().waiterCount());
    metrics.put("lock-waits", pe.waits().lockWaits());
    metrics.put("lock-wait-nanos", pe.waits().lockWaitNanos());
    TrafficCounters.Counts traffic =
        routes
            .all()
            .map(peer -> peer.switcher().traffic())
            .reduce(TrafficCounters.Counts.ZERO, TrafficCounters.Counts::plus);
    // An access through a mapping is not counted, so a 0 would be no measurement.
    if (!traffic.equals(TrafficCounters.Counts.ZERO)
        || routes
            .all()
            .anyMatch(peer -> peer.mapped() == null && !membership.hasFailed(peer.pe()))) {
      metrics.put("puts", traffic.puts());
      metrics.put("bytes-put", traffic.bytesPut());
      metrics.put("gets", traffic.gets());
      metrics.put("bytes-got", traffic.bytesGot());
      metrics.put("atomics", traffic.atomics());
    }
    return metrics;
  }
}
