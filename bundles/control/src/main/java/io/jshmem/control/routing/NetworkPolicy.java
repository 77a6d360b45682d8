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
  /** On a info: the transport that this PE would have preferred on a trusted network. */
  private static final String WITHHELD = "withheld";

  boolean allows(SpmlComponent component) {
    return !spansHosts
        || !component.needsTrustedNetwork()
        || job.trustsNetwork()
        || job.asksFor("spml", component.name());
  }

  /** Returns what to add to the info of a PE that has these components, the best first. */
  Map<String, String> info(List<SpmlComponent> components) {
    return components.stream()
        .filter(component -> !component.givesMappings())
        .findFirst()
        .filter(best -> !allows(best))
        .map(best -> Map.of(WITHHELD, best.name()))
        .orElse(Map.of());
  }

  /** Returns what this PE has to tell the user. Of all PEs with these infos, at most one has. */
  Optional<String> notice(List<Map<String, String>> infos, IntPredicate isOnThisHost) {
    int[] able =
        IntStream.range(0, infos.size())
            .filter(pe -> infos.get(pe).containsKey(WITHHELD))
            .toArray();
    return able.length > 0 && able[0] == job.pe() && !IntStream.of(able).allMatch(isOnThisHost)
        ? Optional.of(refusal(String.valueOf(infos.get(job.pe()).get(WITHHELD))))
        : Optional.empty();
  }

  static String refusal(String transport) {
    return transport
        + " could link the hosts, but is not used because it cannot encrypt; if nobody else can reach that network, set job.network=trusted";
  }
}
