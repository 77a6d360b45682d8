package io.jshmem.itests.spml;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.ShmemException;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.Endpoint.Health;
import io.jshmem.spi.ReroutedException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** What rdma's endpoint does when it is misused, or its peer falls silent or closes. */
public final class FailureChecks extends Checks {
  /** For {@link Checks#main}. */
  public FailureChecks() {}

  public void aRouteThatNeverAnsweredHandsEverythingOverOnce() throws Exception {
    Node origin = nodeWithShortTimeout();
    Node silent = node();
    Node spare = node(silent.memory, Map.of());
    silent.freeze(spare);
    Endpoint route = origin.to(silent);
    long[] read = {0};
    silent.memory.set(JAVA_LONG, 128, 5);
    route.put(64, MemorySegment.ofArray(new long[] {40}));
    route.fence();
    route.startAtomic(AtomicOperation.ADD, 64, Long.BYTES, 2, 0, null);
    route.startGet(128, MemorySegment.ofArray(read));
    route.wake(true);
    assertThat(route.health()).isEqualTo(Health.UNKNOWN);
    Future<Long> atomic = blocked(() -> route.atomic(AtomicOperation.ADD, 64, Long.BYTES, 9, 0));
    Node.await("trouble is reported", () -> origin.troubles.contains(1));
    assertThat(route.health()).isEqualTo(Health.BROKEN);
    assertThat(atomic).isNotDone();

    CountDownLatch woken = new CountDownLatch(1);
    spare.onWake = _ -> woken.countDown();
    route.handOver(node().to(spare));
    assertThat(silent.word(64)).isEqualTo(42);
    assertThat(read).containsExactly(5);
    assertThat(woken.await(60, TimeUnit.SECONDS)).isTrue();
    assertThatThrownBy(atomic::get).hasCauseInstanceOf(ReroutedException.class);
    assertThatThrownBy(route::quiet).isInstanceOf(ReroutedException.class);
    silent.close();
    assertThat(silent.word(64)).isEqualTo(42);
  }

  public void aGetInFlightIsRerouted() {
    Node origin = nodeWithShortTimeout();
    Node target = node();
    Endpoint route = answered(origin, target);
    target.freeze(origin);
    // A device answers a get without its PE, but not before an earlier atomic.
    route.startAtomic(AtomicOperation.FETCH, 64, Long.BYTES, 0, 0, _ -> {});
    Future<Long> get = blocked(() -> route.load(64, Long.BYTES));
    Node.await("trouble is reported", () -> origin.troubles.contains(1));
    route.handOver(origin.to(node()));
    assertThatThrownBy(get::get).hasCauseInstanceOf(ReroutedException.class);
  }

  public void anAtomicInFlightFailsTheHandOverAndThrowsWhatTheRuntimeSays() {
    Node origin = nodeWithShortTimeout();
    Node target = node();
    Endpoint route = answered(origin, target);
    target.freeze(origin);
    Future<Long> atomic = blocked(() -> route.atomic(AtomicOperation.ADD, 64, Long.BYTES, 1, 0));
    Node.await("trouble is reported", () -> origin.troubles.contains(1));
    assertThatThrownBy(() -> route.handOver(origin.to(node())))
        .isInstanceOf(ShmemException.class)
        .hasMessageContainingAll("PE 1", "cannot be known", "spml.rdma.timeout");
    route.abandon(() -> new IllegalStateException("given up"));
    assertThatThrownBy(atomic::get).hasRootCauseMessage("given up");
  }

  public void aWriteInDoubtFailsTheHandOver() {
    Node origin = nodeWithShortTimeout();
    Node target = node();
    Node spare = node();
    Endpoint route = answered(origin, target);
    target.freeze(origin);
    route.put(64, MemorySegment.ofArray(new long[] {1, 2}));
    // A device completes a put without its PE, but nothing completes an atomic.
    if (System.getenv("UCX_TLS").contains("verbs")) {
      route.startAtomic(AtomicOperation.ADD, 128, Long.BYTES, 1, 0, null);
    }
    Node.await("trouble is reported with no further call", () -> origin.troubles.contains(1));
    assertThatThrownBy(() -> route.handOver(origin.to(spare)))
        .isInstanceOf(ShmemException.class)
        .hasMessageContaining("cannot be known");
    route.abandon(() -> new IllegalStateException("given up"));
    assertThatThrownBy(route::quiet).hasMessage("given up");
    assertThat(spare.word(64)).isZero();
  }

  public void abandonedCallsThrowTheCauseAndOtherRoutesGoOn() {
    Node origin = node();
    Node target = node();
    Endpoint route = answered(origin, target);
    target.freeze(origin);
    Future<Long> atomic = blocked(() -> route.atomic(AtomicOperation.ADD, 64, Long.BYTES, 1, 0));
    route.abandon(() -> new IllegalStateException("given up"));
    assertThatThrownBy(atomic::get).hasRootCauseMessage("given up");
    assertThatThrownBy(() -> route.store(64, Long.BYTES, 1)).hasMessage("given up");
    assertThat(origin.to(node()).load(64, Long.BYTES)).isZero();
  }

  public void askingAgainAndAgainFindsThatThePeerHasClosed() {
    Node origin = nodeWithShortTimeout();
    Node target = node();
    Endpoint route = answered(origin, target);
    target.close();
    Node.await("the route is broken", () -> route.health() == Health.BROKEN);
    assertThat(origin.troubles).containsExactly(1);
  }

  public void aPeServesOnAfterErrorsOnItsThread() {
    Node target = node();
    Endpoint route = answered(node(), target);
    AtomicBoolean thrown = new AtomicBoolean();
    target.onWake =
        force -> {
          thrown.set(true);
          throw force ? new OutOfMemoryError("planted") : new StackOverflowError("planted");
        };
    route.wake(true);
    Node.await("the error is thrown", () -> thrown.getAndSet(false));
    route.wake(false);
    Node.await("another kind is thrown", thrown::get);
    route.startAtomic(AtomicOperation.ADD, 64, Long.BYTES, 42, 0, null);
    Node.await("the atomic is served", () -> target.word(64) == 42);
  }

  public void peersThatCloseUnderLoadAbortNobody() {
    for (int round = 0; round < 5; round++) {
      List<Node> pair = List.of(node(), node());
      List<Endpoint> routes = List.of(pair.get(0).to(pair.get(1)), pair.get(1).to(pair.get(0)));
      List<CompletableFuture<Void>> loads = routes.stream().map(FailureChecks::load).toList();
      Node.await("both are busy", () -> pair.stream().allMatch(node -> node.word(64) > 100));
      pair.forEach(Node::close);
      loads.forEach(load -> assertThatThrownBy(load::join).hasMessageContaining("was closed"));
    }
  }

  public void closingEndsSoonThoughThePeerIsSilent() {
    Node origin = node();
    Node target = node();
    Endpoint route = answered(origin, target);
    target.freeze(origin);
    Future<Long> atomic = blocked(() -> route.atomic(AtomicOperation.ADD, 64, Long.BYTES, 1, 0));
    long start = System.nanoTime();
    origin.close();
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(15));
    assertThatThrownBy(atomic::get).hasMessageContaining("was closed");
    assertThat(origin.transport.poll()).isFalse();
  }

  private static Endpoint answered(Node origin, Node target) {
    Endpoint route = origin.to(target);
    Node.await("the peer answers", () -> route.health() == Health.HEALTHY);
    return route;
  }

  private static CompletableFuture<Void> load(Endpoint route) {
    return CompletableFuture.runAsync(
        () -> {
          MemorySegment data = MemorySegment.ofArray(new byte[20_000]);
          while (true) {
            route.startAtomic(AtomicOperation.ADD, 64, Long.BYTES, 1, 0, null);
            route.put(4096, data);
            route.startGet(4096, data);
            route.wake(false);
          }
        },
        Thread.ofPlatform().daemon()::start);
  }

  public void misuseIsRefusedAndLeavesTheRouteWorking() {
    Node target = node();
    Endpoint route = node().to(target);
    assertThatThrownBy(() -> route.store(target.memory.byteSize(), Long.BYTES, 1))
        .isInstanceOf(IndexOutOfBoundsException.class);
    MemorySegment gone = ofAClosedArena();
    route.startGet(0, gone);
    assertThatThrownBy(route::quiet).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> route.put(0, gone)).isInstanceOf(IllegalStateException.class);
    Thread.currentThread().interrupt();
    assertThat(route.atomic(AtomicOperation.ADD, 64, Long.BYTES, 1, 0)).isZero();
    route.quiet();
    assertThat(Thread.interrupted()).isTrue();
  }

  private static MemorySegment ofAClosedArena() {
    try (Arena arena = Arena.ofShared()) {
      return arena.allocate(8);
    }
  }
}
