package io.jshmem.spml.tcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import io.jshmem.spi.ReroutedException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Connections break at any byte, and no operation is lost, doubled or reordered. */
@Timeout(240)
final class ExactlyOnceTest {
  private static final long TICKETS = 0;
  private static final long ADDS = 8;
  private static final long CHAIN = 16;
  private static final long BLOCK = 64;

  @ParameterizedTest
  @CsvSource({"false, 200", "true, 20"})
  void connectionsCutAtRandomBytesChangeNothing(String tls, int usualCuts) throws Exception {
    int cuts = System.getProperty("thorough") == null ? usualCuts : 5 * usualCuts;
    Map<String, String> parameters = Map.of("spml.tcp.tls", tls);
    Random budgets = new Random(1);
    try (TcpTestPe target = new TcpTestPe(1, "secret", parameters);
        TcpTestPe source = new TcpTestPe(0, "secret", parameters);
        CuttingProxy proxy =
            new CuttingProxy(
                target.socket(), () -> budgets.nextInt(budgets.nextInt(4) == 0 ? 400 : 30_000));
        ExecutorService threads = Executors.newCachedThreadPool()) {
      Endpoint route = source.to(target, proxy.socket());
      List<Future<Long>> loads = new ArrayList<>();
      for (int thread = 0; thread < 3; thread++) {
        long base = thread * 8192L;
        loads.add(threads.submit(() -> load(route, base, () -> proxy.cuts.get() < cuts)));
      }
      for (int thread = 0; thread < loads.size(); thread++) {
        long rounds = loads.get(thread).get();
        assertThat(target.word(thread * 8192L + ADDS)).isEqualTo(rounds);
        assertThat(target.word(thread * 8192L + CHAIN)).isEqualTo(rounds);
      }
      assertThat(source.troubles).hasValue(0);
    }
  }

  @Test
  void aRouteThatStopsAtAnyByteIsFinishedOverAnother() throws Exception {
    try (TcpTestPe target = new TcpTestPe(1);
        TcpTestPe source = new TcpTestPe(0)) {
      Endpoint next = source.to(target);
      for (int bytes = 100; bytes < 1500; bytes += 13) {
        target.memory().asSlice(0, 64).fill((byte) 0);
        AtomicLong budget = new AtomicLong(bytes);
        try (CuttingProxy proxy = new CuttingProxy(target.socket(), () -> budget.getAndSet(0))) {
          Endpoint broken = source.to(target, proxy.socket());
          List<Long> tickets = new CopyOnWriteArrayList<>();
          for (int round = 0; round < 20; round++) {
            broken.startAtomic(AtomicOperation.ADD, ADDS, 8, 1, 0, null);
            broken.startAtomic(AtomicOperation.ADD, TICKETS, 8, 1, 0, tickets::add);
          }
          TcpTestPe.await(() -> proxy.cuts.get() > 0);
          broken.handOver(next);
          assertThat(tickets).containsExactlyElementsOf(LongStream.range(0, 20).boxed().toList());
          assertThat(List.of(target.word(ADDS), target.word(TICKETS))).containsOnly(20L);
          assertThatThrownBy(() -> broken.load(0, 8)).isInstanceOf(ReroutedException.class);
        }
      }
    }
  }

  /** Returns how many rounds it made. */
  private static long load(Endpoint route, long base, BooleanSupplier goOn) {
    Random random = new Random(base);
    long round = 0;
    for (; goOn.getAsBoolean(); round++) {
      route.startAtomic(AtomicOperation.ADD, base + ADDS, 8, 1, 0, null);
      // One link that is lost or comes too early ends the chain for good.
      route.startAtomic(AtomicOperation.COMPARE_SWAP, base + CHAIN, 8, round + 1, round, null);
      byte[] block = new byte[random.nextInt(2000)];
      random.nextBytes(block);
      route.put(base + BLOCK, MemorySegment.ofArray(block));
      route.fence();
      assertThat(route.atomic(AtomicOperation.ADD, base + TICKETS, 8, 1, 0)).isEqualTo(round);
      byte[] read = new byte[block.length];
      route.get(base + BLOCK, MemorySegment.ofArray(read));
      assertThat(read).isEqualTo(block);
    }
    route.quiet();
    return round;
  }
}
