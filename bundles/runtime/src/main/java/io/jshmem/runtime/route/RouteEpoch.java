package io.jshmem.runtime.route;

import io.jshmem.ShmemException;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Route;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The route to a peer from one swap to the next, or the lack of one. Thread-safe. */
public final class RouteEpoch {
  /**
   * What an epoch was made from. If selection gives the same origin again, the epoch is kept.
   *
   * @param start tells this start of the transport from others
   * @param counted whether a mapping is accessed through calls, so that they can be counted
   */
  public record Origin(String transport, long start, String address, boolean counted) {}

  private static final Origin NONE = new Origin("none", 0, "", false);

  final InFlightCounter inFlight = new InFlightCounter();

  final Endpoint endpoint;

  /** The mapping, if {@link PeerWindow} may access it directly. */
  final Route.@Nullable Mapped direct;

  private final Origin origin;
  private final boolean isNone;

  public RouteEpoch(Origin origin, Route route) {
    this.origin = origin;
    this.isNone = origin.equals(NONE);
    this.direct = route instanceof Route.Mapped mapped && !origin.counted ? mapped : null;
    this.endpoint =
        switch (route) {
          case Route.Mapped mapped -> new MappedEndpoint(mapped.memory());
          case Endpoint given -> given;
        };
  }

  /** Returns an epoch without a route, on which calls wait for the next one. */
  public static RouteEpoch none() {
    RouteEpoch epoch = new RouteEpoch(NONE, new MappedEndpoint(MemorySegment.NULL));
    epoch.inFlight.close();
    return epoch;
  }

  public Origin origin() {
    return origin;
  }

  public boolean isNone() {
    return isNone;
  }

  public boolean isMapping() {
    return !isNone() && endpoint instanceof MappedEndpoint;
  }

  public boolean hasAtomics() {
    return endpoint.hasAtomics();
  }

  public Endpoint.Health health() {
    return endpoint.health();
  }

  public boolean hasFailed() {
    Endpoint.Health health = health();
    return health != Endpoint.Health.UNKNOWN && health != Endpoint.Health.HEALTHY;
  }

  /** Frees an epoch that has no call of the program in flight. */
  public void discard() {
    endpoint.abandon(
        () -> new ShmemException("the route over " + origin.transport + " was given up"));
  }
}
