package io.jshmem.runtime.route;

import static io.jshmem.runtime.TestPe.inThread;
import static io.jshmem.runtime.TestPe.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.PeerFailedException;
import io.jshmem.runtime.FakeEndpoint;
import io.jshmem.runtime.TestPe;
import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls through a {@link SwitchableEndpoint}, while a {@link RouteSwitcher} changes its route. */
@Timeout(20)
final class RoutesTest {
  private static final long WORD = 2048;

  private final TestPe pe = new TestPe();
  private final PeerWindow peer = pe.routes.to(1);

  @Test
  void everyKindOfCallReachesTheEndpointAndIsCounted() {
    FakeEndpoint endpoint = pe.connect(1);
    long[] got = new long[2];
    long[] later = new long[1];
    peer.store(WORD, 1);
    peer.put(WORD + 8, MemorySegment.ofArray(new long[] {0, 2}), 8, 8);
    peer.startPut(WORD + 16, MemorySegment.ofArray(new long[] {3}));
    peer.startGet(WORD + 16, MemorySegment.ofArray(later));
    peer.fence();
    peer.quiet();
    peer.get(WORD, MemorySegment.ofArray(got), 0, 16);
    peer.wake();
    peer.requestProgress();
    assertThat(got).containsExactly(1, 2);
    assertThat(later).containsExactly(3);
    assertThat(peer.fetchAdd(WORD, 5)).isOne();
    assertThat(peer.load(WORD)).isEqualTo(6);
    assertThat(endpoint.signals()).containsExactly("fence", "quiet", "wake", "forced wake");
    assertThat(peer.switcher().traffic()).isEqualTo(new TrafficCounters.Counts(3, 24, 3, 32, 1));
  }

  @Test
  void fenceAndQuietSkipAnEndpointWithNothingOutstanding() {
    FakeEndpoint endpoint = pe.connect(1);
    peer.switcher().storeUntracked(WORD, 1);
    pe.routes.fence();
    pe.routes.quiet();
    assertThat(endpoint.signals()).isEmpty();
  }

  @Test
  void aSwapCompletesTheOldRoutesWritesAndKeepsItUntilItIsRetired() {
    FakeEndpoint old = pe.connect(1);
    peer.store(WORD, 7);
    assertThat(pe.word(1, WORD)).isZero();
    pe.connect(1);
    assertThat(pe.word(1, WORD)).isEqualTo(7);
    assertThat(old.isAbandoned()).isFalse();
    peer.switcher().retire();
    assertThat(old.isAbandoned()).isTrue();
  }

  @Test
  void viewsLoseAMappingBeforeItsSuccessorOpens() {
    RouteEpoch mapped = pe.mapAll().routes.to(1).switcher().epoch();
    List<RouteEpoch> whenUnbound = new ArrayList<>();
    pe.routes.unbindViewsBy(() -> whenUnbound.add(peer.switcher().epoch()));
    assertThat(pe.routes.areAllMapped()).isTrue();
    pe.connect(1);
    assertThat(whenUnbound).containsExactly(mapped);
    assertThat(peer.mapped()).isNull();
    assertThat(pe.routes.mayBlock()).isTrue();
  }

  @Test
  void aCallWithoutARouteWaitsForOne() {
    CompletableFuture<Void> call = inThread(() -> peer.fetchAdd(WORD, 1));
    until(() -> peer.switcher().traffic().atomics() == 1);
    assertThat(call).isNotDone();
    pe.connect(1);
    call.join();
    assertThat(pe.word(1, WORD)).isOne();
  }

  @Test
  void aCallThatFindsNoRouteInTimeReportsThePeButAMereCheckDoesNot() {
    Routes routes = new TestPe("1ms").routes;
    List<Integer> unreachable = new ArrayList<>();
    routes.whenUnreachable(unreachable::add);
    assertThatThrownBy(routes.to(1)::requireRoute).hasMessageContaining("to PE 1 for 1 ms");
    assertThatThrownBy(() -> routes.to(2).load(WORD)).hasMessageContaining("to PE 2 for 1 ms");
    assertThat(unreachable).containsExactly(2);
  }

  @Test
  void aFailureEndsACallThatWaitsForARoute() {
    CompletableFuture<Void> call = inThread(() -> peer.load(WORD));
    until(() -> peer.switcher().traffic().gets() == 1);
    pe.updater.fail(1, 0, "has died");
    assertThatThrownBy(call::join).hasCauseInstanceOf(PeerFailedException.class);
  }

  @Test
  void aSwapDoesNotReviveAFailedPe() {
    pe.updater.fail(1, 0, "has died");
    assertThat(pe.connect(1).isAbandoned()).isTrue();
    assertThatThrownBy(() -> peer.load(WORD)).isInstanceOf(PeerFailedException.class);
  }

  @Test
  void aFailoverOfAReplacedEpochIsDiscarded() {
    pe.connect(1);
    RouteEpoch stale = peer.switcher().epoch();
    pe.connect(1);
    RouteEpoch current = peer.switcher().epoch();
    FakeEndpoint spare = new FakeEndpoint(pe.regions.get(1));
    peer.switcher().failOver(stale, TestPe.epoch(spare));
    assertThat(peer.switcher().epoch()).isSameAs(current);
    assertThat(spare.isAbandoned()).isTrue();
  }

  @Test
  void aFailedHandOverDiscardsTheNewRouteAndCallsThrowTheRuntimesCause() {
    pe.connect(1);
    peer.put(WORD, MemorySegment.ofArray(new long[1]), 0, Long.BYTES);
    FakeEndpoint unusable = new FakeEndpoint(MemorySegment.NULL);
    assertThatThrownBy(
            () -> peer.switcher().failOver(peer.switcher().epoch(), TestPe.epoch(unusable)))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThat(unusable.isAbandoned()).isTrue();
    CompletableFuture<Void> quiet = inThread(peer::quiet);
    peer.switcher().abandon(() -> new IllegalStateException("given up"));
    assertThatThrownBy(quiet::join).hasRootCauseMessage("given up");
  }

  @Test
  void aCallThatGivesUpAPeerForLackOfATransportThrowsThatPeersFailure() {
    SwitchableEndpoint[] endpoint = new SwitchableEndpoint[1];
    endpoint[0] =
        new SwitchableEndpoint(
            1,
            Duration.ofMillis(1),
            other -> endpoint[0].abandon(() -> new PeerFailedException(other, "given up")));
    assertThatThrownBy(() -> endpoint[0].load(WORD, Long.BYTES))
        .isInstanceOf(PeerFailedException.class);
  }

  @Test
  void theRuntimesWritesUseTheLastRouteWhileTheProgramHasNone() {
    pe.connect(1);
    pe.routes.swap(Map.of(1, RouteEpoch.none()));
    pe.routes.storeOnAllPeers(WORD, 9);
    assertThat(pe.word(1, WORD)).isEqualTo(9);
  }

  @ParameterizedTest
  @ValueSource(strings = {"swap", "failover", "mapping"})
  void changesUnderConcurrentCallsLoseAndRepeatNothing(String change) {
    pe.connect(1);
    AtomicBoolean done = new AtomicBoolean();
    AtomicLong rounds = new AtomicLong();
    Runnable caller =
        () -> {
          while (!done.get()) {
            peer.fetchAdd(WORD, 1);
            if (peer.route() instanceof Endpoint endpoint) {
              endpoint.startAtomic(AtomicOperation.ADD, WORD + 8, Long.BYTES, 1, 0, null);
            } else {
              peer.fetchAdd(WORD + 8, 1);
            }
            rounds.incrementAndGet();
            LockSupport.parkNanos(1000);
          }
        };
    List<CompletableFuture<Void>> callers =
        List.of(
            inThread(caller),
            inThread(caller),
            CompletableFuture.runAsync(caller, Thread::startVirtualThread)
                .orTimeout(15, TimeUnit.SECONDS));
    try {
      for (int round = 0; round < 40; round++) {
        long before = rounds.get();
        until(() -> rounds.get() > before + 3);
        if (change.equals("failover")) {
          peer.switcher()
              .failOver(peer.switcher().epoch(), TestPe.epoch(new FakeEndpoint(pe.regions.get(1))));
        } else if (change.equals("mapping") && round % 2 == 0) {
          pe.routes.swap(Map.of(1, pe.mapping(1)));
        } else {
          pe.connect(1);
        }
      }
    } finally {
      done.set(true);
    }
    callers.forEach(CompletableFuture::join);
    peer.quiet();
    assertThat(pe.word(1, WORD)).isEqualTo(rounds.get());
    assertThat(pe.word(1, WORD + 8)).isEqualTo(rounds.get());
  }
}
