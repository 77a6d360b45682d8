package io.jshmem.spml.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.ReroutedException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Puts that the socket reads from the caller's own memory. */
@Timeout(120)
final class LargePutTest {
  private static final int MIB = 1 << 20;
  private static final int DATA = 64;
  private static final int SIGNAL = 0;

  private final Random random = new Random(1);

  @ParameterizedTest
  @ValueSource(strings = {"false", "true"})
  void anySizeAtAnyOffsetArrivesThoughConnectionsAreCut(String tls) throws IOException {
    Map<String, String> parameters = Map.of("spml.tcp.tls", tls);
    Random budgets = new Random(2);
    try (TcpTestPe target = new TcpTestPe(1, "secret", parameters, 3 * MIB);
        TcpTestPe source = new TcpTestPe(0, "secret", parameters);
        CuttingProxy proxy = new CuttingProxy(target.socket(), () -> budgets.nextInt(2 * MIB));
        Arena confined = Arena.ofConfined()) {
      Endpoint route = source.to(target, proxy.socket());
      for (int round = 0; round < 8; round++) {
        boolean blocks = round % 2 == 0;
        int offset = DATA + (round < 4 ? 0 : random.nextInt(16));
        MemorySegment data =
            randomBytes(
                blocks ? confined : Arena.ofAuto(), MIB + (round < 2 ? 0 : random.nextInt(99)));
        MemorySegment expected = MemorySegment.ofArray(data.toArray(JAVA_BYTE));
        if (blocks) {
          route.put(offset, data);
          data.fill((byte) 0);
        } else {
          route.startPut(offset, data);
        }
        route.fence();

        assertThat(route.atomic(AtomicOperation.ADD, SIGNAL, 8, 1, 0)).isEqualTo(round);
        assertThat(target.memory().asSlice(offset, data.byteSize()).mismatch(expected))
            .isEqualTo(-1);
      }
      assertThat(proxy.cuts).hasPositiveValue();
      assertThat(source.troubles).hasValue(0);
    }
  }

  @Test
  void aNonBlockingPutArrivesWithoutAnotherCall() {
    try (TcpTestPe target = new TcpTestPe(1, "secret", Map.of(), 3 * MIB);
        TcpTestPe source = new TcpTestPe(0)) {
      MemorySegment data = randomBytes(Arena.ofAuto(), 2 * MIB);

      source.to(target).startPut(DATA, data);

      TcpTestPe.await(() -> target.memory().asSlice(DATA, 2 * MIB).mismatch(data) == -1);
    }
  }

  @Test
  @SuppressWarnings("MustBeClosedChecker") // It is closed early on purpose.
  void aSourceThatAnotherThreadClosesFailsThePutAndNothingElse() throws IOException {
    AtomicLong budget = new AtomicLong(MIB / 2);
    try (TcpTestPe target = new TcpTestPe(1, "secret", Map.of(), 3 * MIB);
        TcpTestPe source = new TcpTestPe(0);
        CuttingProxy proxy =
            new CuttingProxy(
                target.socket(), () -> budget.getAndUpdate(left -> left > MIB ? left : 0))) {
      Endpoint route = source.to(target, proxy.socket());
      Arena arena = Arena.ofShared();
      MemorySegment data = randomBytes(arena, MIB);
      Future<?> put =
          CompletableFuture.runAsync(() -> route.put(DATA, data), Thread.ofPlatform()::start);
      TcpTestPe.await(() -> proxy.cuts.get() > 1);
      route.store(SIGNAL, 8, 42);
      arena.close();
      budget.set(Long.MAX_VALUE);

      assertThatThrownBy(put::get).hasCauseInstanceOf(IllegalStateException.class);
      route.quiet();
      assertThat(route.load(SIGNAL, 8)).isEqualTo(42);
    }
  }

  @Test
  void aHandOverFinishesANonBlockingPutAndLeavesABlockingOneToItsCaller() throws IOException {
    AtomicLong budget = new AtomicLong(MIB / 2);
    try (TcpTestPe target = new TcpTestPe(1, "secret", Map.of(), 3 * MIB);
        TcpTestPe source = new TcpTestPe(0);
        CuttingProxy proxy = new CuttingProxy(target.socket(), () -> budget.getAndSet(0));
        ExecutorService threads = Executors.newCachedThreadPool()) {
      Endpoint broken = source.to(target, proxy.socket());
      MemorySegment data = randomBytes(Arena.ofAuto(), MIB);
      broken.startPut(DATA, data);
      broken.startAtomic(AtomicOperation.ADD, SIGNAL, 8, 1, 0, null);
      Future<?> blocked = threads.submit(() -> broken.put(DATA + MIB, data));
      TcpTestPe.await(() -> proxy.cuts.get() > 9);

      broken.handOver(source.to(target));

      assertThatThrownBy(blocked::get).hasCauseInstanceOf(ReroutedException.class);
      assertThat(target.memory().asSlice(DATA, MIB).mismatch(data)).isEqualTo(-1);
      assertThat(target.word(SIGNAL)).isEqualTo(1);
      assertThat(target.word(DATA + MIB)).isZero();
    }
  }

  private MemorySegment randomBytes(Arena arena, int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return arena.allocateFrom(JAVA_BYTE, bytes);
  }
}
