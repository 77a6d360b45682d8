package io.jshmem.runtime.job;

import io.jshmem.StartupException;
import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.Job;
import io.jshmem.spi.Region;
import io.jshmem.spi.Route;
import io.jshmem.spi.SpmlComponent;
import io.jshmem.spi.Transport;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.stream.IntStream;

/**
 * The transports that have started on this PE, the best first, and the choice among them for each
 * peer.
 */
final class Transports implements AutoCloseable {
  private static final String KEY = "spml.";

  private final Job job;
  private final Region region;
  private final SequencedMap<String, Transport> started = new LinkedHashMap<>();
  private final Teardown teardown;

  Transports(Job job, Region region) {
    this.job = job;
    this.region = region;
    this.teardown = new Teardown(job);
  }

  /** Starts those that will, and returns the card with their addresses. */
  Map<String, String> open(List<SpmlComponent> components) {
    Map<String, String> card = new LinkedHashMap<>();
    List<String> reasons = new ArrayList<>();
    for (SpmlComponent component : components) {
      try {
        Transport transport = teardown.add(component.open(region));
        card.put(KEY + component.name(), transport.address());
        started.put(component.name(), transport);
      } catch (RuntimeException | LinkageError e) {
        reasons.add(component.name() + " did not start: " + e);
        job.log(System.Logger.Level.DEBUG, reasons.getLast());
      }
    }
    if (started.isEmpty()) {
      throw new StartupException("no spml component is left: " + String.join("; ", reasons));
    }
    return card;
  }

  String best() {
    return started.firstEntry().getKey();
  }

  Routes connect(List<Map<String, String>> cards) {
    return new Routes(
        IntStream.range(0, job.size()).mapToObj(pe -> choose(pe, cards.get(pe))).toList());
  }

  @Override
  public void close() {
    teardown.run();
  }

  private Routes.Choice choose(int pe, Map<String, String> card) {
    if (pe == job.pe()) {
      return new Routes.Choice(best(), new Route.Mapped(region.memory()));
    }
    for (Map.Entry<String, Transport> transport : started.entrySet()) {
      Optional<Route> route =
          Optional.ofNullable(card.get(KEY + transport.getKey()))
              .flatMap(address -> transport.getValue().connect(pe, address));
      if (route.isPresent()) {
        return new Routes.Choice(transport.getKey(), route.get());
      }
    }
    List<String> theirs = card.keySet().stream().map(key -> key.substring(KEY.length())).toList();
    throw new StartupException(
        "no transport reaches PE "
            + pe
            + ": this PE has "
            + started.keySet()
            + " and that one "
            + theirs
            + (region.mapping(pe).isEmpty()
                ? ", and its heap's file cannot be opened here (see memheap.directory)"
                : ""));
  }
}
