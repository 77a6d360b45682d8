package io.jshmem.spml.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Frames of the higher PE that travel on the connection of the lower. */
@Timeout(120)
final class PiggybackTest {
  private static final int COUNT = 0;
  private static final int TURN = 8;

  @Test
  void aSmallWriteTakesTheConnectionThatItsTargetOpened() throws IOException {
    try (TcpTestPe low = new TcpTestPe(0);
        TcpTestPe high = new TcpTestPe(1);
        CuttingProxy proxy = new CuttingProxy(high.socket(), () -> Long.MAX_VALUE)) {
      Endpoint down = high.to(low);
      assertThat(low.to(high, proxy.socket()).load(TURN, 8) + down.load(TURN, 8)).isZero();
      MemorySegment text = MemorySegment.ofArray("a copy".getBytes(UTF_8));
      // A tick's sync may come in between, and sends that one frame the ordinary way.
      TcpTestPe.await(
          () -> {
            down.put(64, text);
            down.wake(false);
            return proxy.recorded().contains("a copy");
          });
      TcpTestPe.await(() -> low.memory().asSlice(64, 6).mismatch(text) == -1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "true"})
  void everyWriteTakesEffectOnceAndInOrderThoughBothConnectionsAreCut(String tls)
      throws IOException {
    Map<String, String> parameters = Map.of("spml.tcp.tls", tls);
    Random budgets = new Random(1);
    try (TcpTestPe low = new TcpTestPe(0, "secret", parameters);
        TcpTestPe high = new TcpTestPe(1, "secret", parameters);
        CuttingProxy toHigh =
            new CuttingProxy(high.socket(), () -> 3000 + budgets.nextInt(20_000));
        CuttingProxy toLow = new CuttingProxy(low.socket(), () -> 3000 + budgets.nextInt(20_000))) {
      Endpoint up = low.to(high, toHigh.socket());
      Endpoint down = high.to(low, toLow.socket());
      for (int round = 1; round <= 400; round++) {
        long turn = round;
        down.startAtomic(AtomicOperation.ADD, COUNT, 8, 1, 0, null);
        down.store(TURN, 8, turn);
        down.wake(false);
        TcpTestPe.await(() -> low.word(TURN) == turn);
        assertThat(low.word(COUNT)).isEqualTo(turn);
        up.store(TURN, 8, turn);
        up.wake(false);
        TcpTestPe.await(() -> high.word(TURN) == turn);
      }
      down.quiet();
      assertThat(low.word(COUNT)).isEqualTo(400);
      assertThat(toHigh.cuts).hasPositiveValue();
    }
  }

  @Test
  void aHandOverRepeatsNoWriteWhoseCopyHasArrived() {
    try (TcpTestPe low = new TcpTestPe(0);
        TcpTestPe high = new TcpTestPe(1)) {
      assertThat(low.to(high).load(TURN, 8)).isZero();
      Endpoint down = high.to(low);
      for (int round = 1; round <= 20; round++) {
        assertThat(down.load(COUNT, 8)).isEqualTo(round - 1);
        down.startAtomic(AtomicOperation.ADD, COUNT, 8, 1, 0, null);
        down.wake(false);
        Endpoint next = high.to(low);
        down.handOver(next);
        down = next;
      }
      assertThat(down.load(COUNT, 8)).isEqualTo(20);
    }
  }
}
