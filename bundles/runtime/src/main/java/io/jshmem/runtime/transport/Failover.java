package io.jshmem.runtime.transport;

import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.monitor.Events;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.route.Junction;
import io.jshmem.runtime.route.Leg;
import io.jshmem.runtime.wait.Threads;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Endpoint;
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
 * Answers the transports' reports of broken routes: with the next transport that reaches the peer,
 * or by giving the peer up. Each PE decides for its own routes. Thread-safe.
 */
final class Failover {
  private static final Duration PROBE = Duration.ofSeconds(5);
  private static final long RETRY_NANOS = 200_000_000;

  /** A route that only asks for signs of life. */
  private record Sentry(int pe, Leg leg) {}

  private final Transports transports;
  private final LocalPe pe;
  private final Set<Leg> underRepair = ConcurrentHashMap.newKeySet();
  private final AtomicLong count = new AtomicLong();
  private @Nullable Sentry sentry;

  Failover(Transports transports) {
    this.transports = transports;
    this.pe = transports.pe;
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
                pe.loseThread(e);
              }
            });
  }

  /** Each PE watches the next, which finds a death with one route for each. */
  synchronized void watchNext() {
    int size = pe.job().size();
    int next =
        IntStream.range(1, size)
            .map(step -> (pe.job().pe() + step) % size)
            .filter(other -> !pe.window(other).junction().isLost())
            .findFirst()
            .orElse(-1);
    if (next < 0) {
      return;
    }
    Leg present = pe.window(next).junction().leg();
    if (!present.isMapping()) {
      if (present.hasFailed() && !underRepair.contains(present)) {
        report(next);
      }
      return;
    }
    // A mapping outlives its PE, and so tells nothing.
    if (sentry == null || sentry.pe != next) {
      dismissSentry();
      sentry =
          transports
              .lineup()
              .choose(
                  next, present, running -> !running.component().givesMappings(), new ArrayList<>())
              .map(leg -> new Sentry(next, leg))
              .orElse(null);
    }
    Endpoint.Health health = sentry == null ? Endpoint.Health.UNKNOWN : sentry.leg.health();
    if (health == Endpoint.Health.DEAD) {
      pe.policy().giveUp(next, pe.policy().describeLoss());
    } else if (health == Endpoint.Health.BROKEN) {
      dismissSentry();
    }
  }

  synchronized void dismissSentry() {
    if (sentry != null) {
      sentry.leg.discard();
      sentry = null;
    }
  }

  private void inspect(int other) {
    Junction junction = pe.window(other).junction();
    junction.discardFailedSpares();
    Leg leg = junction.leg();
    if (!junction.isLost() && leg.hasFailed() && underRepair.add(leg)) {
      try {
        repair(other, junction, leg);
      } catch (RuntimeException e) {
        // Or the PE has been given up meanwhile, and may be back already.
        if (leg.equals(junction.leg())) {
          pe.policy()
              .giveUp(
                  other,
                  "lost its route over "
                      + leg.origin().transport()
                      + " from PE "
                      + pe.job().pe()
                      + " ("
                      + e.getMessage()
                      + ")");
        }
      } finally {
        underRepair.remove(leg);
      }
    }
  }

  private void repair(int other, Junction junction, Leg broken) {
    Duration timeout = pe.job().get(Parameters.ROUTE_TIMEOUT);
    Deadline deadline = Deadline.after(timeout);
    Rendezvous rendezvous = transports.rendezvous;
    while (!junction.isLost() && broken.equals(junction.leg())) {
      Optional<Leg> next;
      try {
        // Who refuses this PE has told the log so, which decides between the two.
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
        junction.failOver(broken, next.get());
        count.incrementAndGet();
        Events.failover(
            pe.job().pe(), other, broken.origin().transport(), next.get().origin().transport());
        pe.job()
            .log(
                System.Logger.Level.WARNING,
                "the route to PE "
                    + other
                    + " over "
                    + broken.origin().transport()
                    + " broke; it now goes over "
                    + next.get().origin().transport());
        return;
      }
      // Or it has failed and rejoined while the alternatives were tried, which ends the loop.
      if (broken.equals(junction.leg())) {
        pe.policy().onBrokenRoute(other, broken.health(), deadline.hasExpired());
      }
      LockSupport.parkNanos(junction.isLost() ? 0 : RETRY_NANOS);
    }
  }

  /** Tries the other transports by priority, and last the broken one anew. */
  private Optional<Leg> alternative(int other, Leg broken) {
    Lineup lineup = transports.lineup();
    List<Running> order = new ArrayList<>(lineup.transports());
    order.sort(Comparator.comparing(running -> running.start() == broken.origin().start()));
    for (Running running : order) {
      Optional<Leg> leg = lineup.choose(other, Leg.none(), running::equals, new ArrayList<>());
      // Where only the network tells of deaths, a mapping would hide one.
      boolean hidesDeath =
          leg.isPresent()
              && leg.get().isMapping()
              && !transports.rendezvous.seesDeaths()
              && broken.health() == Endpoint.Health.DEAD;
      if (leg.isPresent()
          && !hidesDeath
          && Probes.failing(Map.of(other, leg.get()), PROBE, _ -> false).isEmpty()) {
        return leg;
      }
      leg.ifPresent(Leg::discard);
    }
    return Optional.empty();
  }
}
