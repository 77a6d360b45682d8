package io.jshmem.control.routing;

import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.pe.FailurePolicy;
import io.jshmem.runtime.route.RouteEpoch;
import io.jshmem.runtime.route.RouteSwitcher;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.util.EventRecorder;
import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Handles the transports' reports of broken routes: it fails over to the next transport that
 * reaches the peer, or gives the peer up. Each PE decides for its own routes. Thread-safe.
 */
final class RouteFailover {
  private static final Duration PROBE = Duration.ofSeconds(5);
  private static final long RETRY_NANOS = 200_000_000;

  /** A route that carries no data, and only shows whether its peer is alive. */
  private record LivenessRoute(int pe, RouteEpoch epoch) {}

  private final TransportRegistry registry;
  private final Job job;
  private final Routes routes;
  private final FailurePolicy policy;
  private final EventRecorder events;
  private final Rendezvous rendezvous;
  private final Set<RouteEpoch> underRepair = ConcurrentHashMap.newKeySet();
  private final AtomicLong count = new AtomicLong();
  private @Nullable LivenessRoute livenessRoute;

  RouteFailover(
      Job job,
      Routes routes,
      FailurePolicy policy,
      EventRecorder events,
      TransportRegistry registry,
      Rendezvous rendezvous) {
    this.job = job;
    this.routes = routes;
    this.policy = policy;
    this.events = events;
    this.registry = registry;
    this.rendezvous = rendezvous;
  }

  long count() {
    return count.get();
  }

  void report(int other) {
    Threads.named("jshmem-failover")
        .start(
            () -> {
              try {
                inspect(other);
              } catch (RuntimeException | Error e) {
                // The calls on the broken route wait for this thread's decision.
                policy.onThreadFailure(e);
              }
            });
  }

  /**
   * Checks that the next PE in the ring is alive. So every death is detected, with only one route
   * for each PE.
   */
  synchronized void watchNext() {
    int size = job.size();
    int next =
        IntStream.range(1, size)
            .map(step -> (job.pe() + step) % size)
            .filter(other -> !routes.to(other).switcher().isLost())
            .findFirst()
            .orElse(-1);
    if (next < 0) {
      return;
    }
    RouteEpoch present = routes.to(next).switcher().epoch();
    if (!present.isMapping()) {
      if (present.hasFailed() && !underRepair.contains(present)) {
        report(next);
      }
      return;
    }
    // A mapping outlives its PE and shows no death, so watch that PE over a network.
    if (livenessRoute == null || livenessRoute.pe != next) {
      discardLivenessRoute();
      livenessRoute =
          registry
              .table()
              .choose(next, present, running -> !running.component().givesMappings())
              .map(epoch -> new LivenessRoute(next, epoch))
              .orElse(null);
    }
    Endpoint.Health health =
        livenessRoute == null ? Endpoint.Health.UNKNOWN : livenessRoute.epoch.health();
    if (health == Endpoint.Health.DEAD) {
      policy.giveUp(next, policy.describeLoss());
    } else if (health == Endpoint.Health.BROKEN) {
      discardLivenessRoute();
    }
  }

  synchronized void discardLivenessRoute() {
    if (livenessRoute != null) {
      livenessRoute.epoch.discard();
      livenessRoute = null;
    }
  }

  private void inspect(int other) {
    RouteSwitcher switcher = routes.to(other).switcher();
    switcher.discardFailedSpares();
    RouteEpoch epoch = switcher.epoch();
    if (!switcher.isLost() && epoch.hasFailed() && underRepair.add(epoch)) {
      try {
        repair(other, switcher, epoch);
      } catch (RuntimeException | Error e) {
        // If the epoch has changed, the PE was given up meanwhile, and may have rejoined already.
        if (epoch.equals(switcher.epoch())) {
          policy.giveUp(
              other,
              "lost its route over "
                  + epoch.origin().transport()
                  + " from PE "
                  + job.pe()
                  + " ("
                  + e.getMessage()
                  + ")");
        }
        if (e instanceof Error error) {
          throw error;
        }
      } finally {
        underRepair.remove(epoch);
      }
    }
  }

  private void repair(int other, RouteSwitcher switcher, RouteEpoch broken) {
    Duration timeout = job.get(Parameters.ROUTE_TIMEOUT);
    Deadline deadline = Deadline.after(timeout);

    while (!switcher.isLost() && broken.equals(switcher.epoch())) {
      Optional<RouteEpoch> next;
      try {
        // A peer that refuses this PE has reported that to the log, which decides which of the two
        // is expelled.
        boolean mayAnswer = rendezvous.isAlive(other) && broken.health() != Endpoint.Health.REFUSED;
        next = mayAnswer ? alternative(other, broken) : Optional.empty();
      } catch (OutOfMemoryError e) {
        // The same shortage may have broken the route, and it may pass.
        if (deadline.hasExpired()) {
          throw e;
        }
        LockSupport.parkNanos(RETRY_NANOS);
        continue;
      }
      if (next.isPresent()) {
        switcher.failOver(broken, next.get());
        count.incrementAndGet();
        events.failover(
            job.pe(), other, broken.origin().transport(), next.get().origin().transport());
        job.log(
            System.Logger.Level.WARNING,
            "the route to PE "
                + other
                + " over "
                + broken.origin().transport()
                + " broke; it now goes over "
                + next.get().origin().transport());
        return;
      }
      // If the epoch has changed, the peer has failed and rejoined meanwhile, and the loop ends.
      if (broken.equals(switcher.epoch())) {
        policy.onBrokenRoute(other, broken.health(), deadline.hasExpired());
      }
      LockSupport.parkNanos(switcher.isLost() ? 0 : RETRY_NANOS);
    }
  }

  /** Tries the other transports by priority, and last the broken one anew. */
  private Optional<RouteEpoch> alternative(int other, RouteEpoch broken) {
    TransportTable table = registry.table();
    List<RunningTransport> order = new ArrayList<>(table.transports());
    order.sort(Comparator.comparing(running -> running.start() == broken.origin().start()));
    for (RunningTransport running : order) {
      Optional<RouteEpoch> epoch = table.choose(other, RouteEpoch.none(), running::equals);
      // Where only the network detects deaths, failing over to a mapping would hide one.
      boolean hidesDeath =
          epoch.isPresent()
              && epoch.get().isMapping()
              && !rendezvous.seesDeaths()
              && broken.health() == Endpoint.Health.DEAD;
      if (epoch.isPresent()
          && !hidesDeath
          && RouteProbes.failing(Map.of(other, epoch.get()), PROBE, _ -> false).isEmpty()) {
        return epoch;
      }
      epoch.ifPresent(RouteEpoch::discard);
    }
    return Optional.empty();
  }
}
