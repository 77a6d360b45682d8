package io.jshmem.control.routing;

import io.jshmem.runtime.route.RouteEpoch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The transports of this PE, the best first, and the peer infos that list those of the others.
 * Immutable.
 *
 * @param infos by PE; that of a PE which is gone is empty
 * @param needsAtomics whether the {@code atomic} component leaves atomics to the transports
 */
record TransportTable(
    List<RunningTransport> transports,
    List<Map<String, String>> infos,
    boolean needsAtomics,
    boolean counted) {
  static final TransportTable EMPTY = new TransportTable(List.of(), List.of(), false, false);

  TransportTable withInfo(int pe, Map<String, String> info) {
    List<Map<String, String>> changed = new ArrayList<>(infos);
    changed.set(pe, info);
    return new TransportTable(transports, List.copyOf(changed), needsAtomics, counted);
  }

  TransportTable with(List<RunningTransport> others) {
    return new TransportTable(List.copyOf(others), infos, needsAtomics, counted);
  }

  /** Like the other {@code choose}, for a caller that needs no remarks. */
  Optional<RouteEpoch> choose(int pe, RouteEpoch present, Predicate<RunningTransport> filter) {
    return choose(pe, present, filter, new ArrayList<>());
  }

  /**
   * Returns the best route to a PE among the transports that pass the filter. That may be its
   * present route. Why a transport was skipped is added to the remarks.
   */
  Optional<RouteEpoch> choose(
      int pe, RouteEpoch present, Predicate<RunningTransport> filter, List<String> remarks) {
    for (RunningTransport transport : transports) {
      Optional<RouteEpoch> epoch =
          transport
              .originFor(infos.get(pe), counted)
              .filter(_ -> filter.test(transport))
              .flatMap(
                  origin ->
                      origin.equals(present.origin())
                          ? Optional.of(present)
                          : transport.connect(pe, origin));
      if (epoch.isPresent() && (!needsAtomics || epoch.get().hasAtomics())) {
        return epoch;
      } else if (epoch.isPresent()) {
        remarks.add(transport.name() + " has no atomics of its own; set atomic=basic");
        epoch.filter(unused -> !unused.equals(present)).ifPresent(RouteEpoch::discard);
      }
    }
    return Optional.empty();
  }
}
