package io.jshmem.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.memory.PrivateLayout;
import io.jshmem.runtime.pe.MembershipUpdater;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.RouteEpoch;
import io.jshmem.runtime.route.Routes;
import io.jshmem.runtime.route.UnconfirmedWrites;
import io.jshmem.runtime.util.EventRecorder;
import io.jshmem.runtime.wait.Doorbell;
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Atomics;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Route;
import io.jshmem.spi.support.Words;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** The routes, waits and membership of PE 0 of three, whose regions are all in this JVM. */
public final class TestPe {
  public static final int PES = 3;

  public final List<String> log = new CopyOnWriteArrayList<>();
  public final List<MemorySegment> regions =
      IntStream.range(0, PES).mapToObj(_ -> Arena.ofAuto().allocate(8192, 128)).toList();
  public final PrivateLayout layout = new PrivateLayout(4096, PES, 0, 0);
  public final ConfiguredJob job;
  public final Routes routes;
  public final WaitEngine waits;
  public final MembershipView members;
  public final MembershipUpdater updater;

  public TestPe() {
    this("30s");
  }

  /** Creates it with a route to itself alone. */
  public TestPe(String routeTimeout) {
    job = TestJobs.logging(log::add, "job.size=" + PES, "route.timeout=" + routeTimeout);
    routes =
        new Routes(
            job,
            pe -> pe == 0 ? Optional.of(regions.get(0)) : Optional.empty(),
            new UnconfirmedWrites());
    routes.use(
        new Atomics() {
          @Override
          public boolean isProcessorOnMapped() {
            return true;
          }

          @Override
          public long apply(
              int pe,
              AtomicOperation operation,
              long offset,
              int width,
              long operand,
              long expected) {
            return switch (routes.to(pe).route()) {
              case Route.Mapped mapped ->
                  Words.atomic(mapped.memory(), operation, offset, width, operand, expected);
              case Endpoint endpoint ->
                  endpoint.atomic(operation, offset, width, operand, expected);
            };
          }
        });
    waits =
        new WaitEngine(
            new Doorbell(regions.get(0)),
            true,
            Duration.ofMinutes(1),
            log::add,
            new EventRecorder() {});
    members = MembershipView.atStart(job, new int[job.size()]);
    updater = new MembershipUpdater(job, members, routes, waits);
  }

  public static RouteEpoch epoch(Route route) {
    return new RouteEpoch(new RouteEpoch.Origin("test", 0, "", false), route);
  }

  public RouteEpoch mapping(int pe) {
    return epoch(new Route.Mapped(regions.get(pe)));
  }

  public TestPe mapAll() {
    routes.swap(Map.of(1, mapping(1), 2, mapping(2)));
    return this;
  }

  /** Swaps the route to a PE for a new endpoint. */
  public FakeEndpoint connect(int pe) {
    FakeEndpoint endpoint = new FakeEndpoint(regions.get(pe));
    routes.swap(Map.of(pe, epoch(endpoint)));
    return endpoint;
  }

  public long word(int pe, long offset) {
    return Words.load(regions.get(pe), offset, Long.BYTES);
  }

  /** Runs an action on a new platform thread. A join cannot be interrupted, so it has a limit. */
  public static CompletableFuture<Void> inThread(Runnable action) {
    return CompletableFuture.runAsync(action, task -> Thread.ofPlatform().daemon().start(task))
        .orTimeout(15, TimeUnit.SECONDS);
  }

  /** Yields until a condition holds. The test's time limit interrupts it. */
  public static void until(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertThat(Thread.currentThread().isInterrupted()).isFalse();
      Thread.yield();
    }
  }
}
