package io.jshmem.control.routing;

import io.jshmem.runtime.route.RouteEpoch;
import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import io.jshmem.spi.Region;
import io.jshmem.spi.SpmlComponent;
import io.jshmem.spi.Transport;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A transport that has started on this PE.
 *
 * @param values the values of the component's parameters when it started
 * @param start a number that is unique to this start
 */
record RunningTransport(
    SpmlComponent component, List<?> values, long start, Transport transport, String address) {
  private static final String KEY = "spml.";
  private static final AtomicLong STARTS = new AtomicLong();

  static RunningTransport start(SpmlComponent component, Region region) {
    Transport transport = component.open(region);
    return new RunningTransport(
        component,
        valuesOf(component, region.job()),
        STARTS.incrementAndGet(),
        transport,
        transport.address());
  }

  /** Returns the names of the transports in a peer info. */
  static List<String> namesOn(Map<String, String> info) {
    return info.keySet().stream()
        .filter(key -> key.startsWith(KEY))
        .map(key -> key.substring(KEY.length()))
        .toList();
  }

  /**
   * Returns whether this is a start of the given component with the same settings, and so can be
   * reused.
   */
  boolean isStartOf(SpmlComponent other, Job job) {
    return component.equals(other) && values.equals(valuesOf(other, job));
  }

  String name() {
    return component.name();
  }

  String key() {
    return KEY + name();
  }

  /** Returns the origin of a route to the PE with this peer info, if that PE has this transport. */
  Optional<RouteEpoch.Origin> originFor(Map<String, String> info, boolean counted) {
    return Optional.ofNullable(info.get(key()))
        .map(
            theirs ->
                new RouteEpoch.Origin(name(), start, theirs, counted && component.givesMappings()));
  }

  Optional<RouteEpoch> connect(int pe, RouteEpoch.Origin origin) {
    return transport.connect(pe, origin.address()).map(route -> new RouteEpoch(origin, route));
  }

  /**
   * Returns the settings as text, because a value of the component's own class would keep an old
   * bundle in memory.
   */
  private static List<?> valuesOf(SpmlComponent component, Job job) {
    return List.of(
        component.parameters().stream()
            .map(parameter -> job.get(Parameter.text(parameter.name(), "", "")))
            .toList(),
        // Which networks such a transport may use depends on whether spml names it, and tcp too.
        component.needsTrustedNetwork()
            ? List.of(job.asksFor("spml", component.name()), job.asksFor("spml", "tcp"))
            : List.of());
  }
}
