package io.jshmem.control.routing;

import io.jshmem.spi.Job;
import io.jshmem.spi.SpmlComponent;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Which transports {@code job.network} lets a PE start. One that is not started has no address, so
 * neither a failover nor a peer can take it.
 *
 * @param spansHosts whether a PE is, or may come to be, on another host
 */
record NetworkPolicy(Job job, boolean spansHosts) {
  /**
   * A key in a peer info. It names the transport that the PE would have preferred on a trusted
   * network.
   */
  private static final String EXCLUDED = "excluded";

  boolean allows(SpmlComponent component) {
    return !spansHosts
        || !component.needsTrustedNetwork()
        || job.trustsNetwork()
        || job.asksFor("spml", component.name());
  }

  /** Returns what to add to the peer info of a PE that has these components, the best first. */
  Map<String, String> info(List<SpmlComponent> components) {
    return components.stream()
        .filter(component -> !component.givesMappings())
        .findFirst()
        .filter(best -> !allows(best))
        .map(best -> Map.of(EXCLUDED, best.name()))
        .orElse(Map.of());
  }

  /**
   * Returns a warning if an excluded transport could have linked two hosts. At most one PE of the
   * job gets it.
   */
  Optional<String> notice(List<Map<String, String>> infos, IntPredicate isOnThisHost) {
    int[] affected =
        IntStream.range(0, infos.size())
            .filter(pe -> infos.get(pe).containsKey(EXCLUDED))
            .toArray();
    return affected.length > 0
            && affected[0] == job.pe()
            && !IntStream.of(affected).allMatch(isOnThisHost)
        ? Optional.of(refusal(String.valueOf(infos.get(job.pe()).get(EXCLUDED))))
        : Optional.empty();
  }

  static String refusal(String transport) {
    return transport
        + " could link the hosts, but is not used because it cannot encrypt; if nobody else can reach that network, set job.network=trusted";
  }
}
