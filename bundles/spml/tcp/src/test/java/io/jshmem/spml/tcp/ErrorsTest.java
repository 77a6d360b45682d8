package io.jshmem.spml.tcp;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.Endpoint;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An error or a closed arena in the middle of an operation loses no data, thread or route. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class ErrorsTest {
  @Test
  void aResponseForWhichThereWasNoMemoryArrivesIntactLater(@TempDir Path folder) throws Exception {
    Path output = folder.resolve("output");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:MaxDirectMemorySize=8m",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                ShortOfMemory.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(child.waitFor(100, TimeUnit.SECONDS)).isTrue();
      assertThat(Files.readString(output, UTF_8)).isEqualTo("intact\n");
    } finally {
      child.destroyForcibly();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "true"})
  void errorsWhileServingAndWhileLoggingThemLeaveEachAtomicDoneOnce(String tls) {
    Map<String, String> parameters = Map.of("spml.tcp.tls", tls);
    try (TcpTestPe target = new TcpTestPe(1, "secret", parameters);
        TcpTestPe source = new TcpTestPe(0, "secret", parameters)) {
      List<Error> errors =
          List.of(new OutOfMemoryError(), new StackOverflowError(), new NoClassDefFoundError());
      AtomicInteger thrown = new AtomicInteger();
      Endpoint route = source.to(target);
      target.onLog =
          () -> {
            throw new OutOfMemoryError();
          };
      for (int round = 0; round < errors.size(); round++) {
        int now = round;
        target.onWake =
            () -> {
              if (thrown.compareAndSet(now, now + 1)) {
                throw errors.get(now);
              }
            };
        route.startAtomic(AtomicOperation.ADD, 0, 8, 1, 0, null);
        route.wake(true);
        assertThat(route.atomic(AtomicOperation.ADD, 0, 8, 1, 0)).isEqualTo(2L * round + 1);
        TcpTestPe.await(() -> thrown.get() == now + 1);
      }
      target.onLog = () -> {};
      assertThat(route.load(0, 8)).isEqualTo(6);
      assertThat(source.troubles).hasValue(0);
    }
  }

  @Test
  void troubleThatCouldNotBeReportedIsReportedLater() {
    try (TcpTestPe source = new TcpTestPe(0)) {
      AtomicBoolean thrown = new AtomicBoolean();
      source.onTrouble =
          () -> {
            if (!thrown.getAndSet(true)) {
              throw new OutOfMemoryError("unable to create native thread");
            }
          };
      Endpoint route;
      try (TcpTestPe target = new TcpTestPe(1)) {
        route = source.to(target);
        route.load(0, 8);
      }
      route.store(0, 8, 1);
      TcpTestPe.await(() -> source.troubles.get() == 1);
      assertThat(route.health()).isEqualTo(Endpoint.Health.DEAD);
    }
  }

  @Test
  void aGetIntoAnArenaThatClosesFailsNeitherAnotherThreadNorAHandOver() throws Exception {
    try (TcpTestPe target = new TcpTestPe(1);
        TcpTestPe source = new TcpTestPe(0);
        CuttingProxy dead = new CuttingProxy(target.socket(), () -> 0)) {
      Endpoint route = source.to(target);
      getIntoAClosingArena(target, route);
      assertThatThrownBy(route::quiet).isInstanceOf(IllegalStateException.class);
      getIntoAClosingArena(target, route);
      CompletableFuture.runAsync(route::quiet, Thread.ofPlatform()::start).join();

      Endpoint broken = source.to(target, dead.socket());
      try (Arena arena = Arena.ofShared()) {
        broken.startGet(0, arena.allocate(8));
      }
      broken.store(8, 8, 7);
      broken.handOver(route);
      assertThat(target.word(8)).isEqualTo(7);
    }
  }

  /** The target is kept inside a wake until the arena is closed. */
  private static void getIntoAClosingArena(TcpTestPe target, Endpoint route) {
    CompletableFuture<Void> entered = new CompletableFuture<>();
    CompletableFuture<Void> closed = new CompletableFuture<>();
    target.onWake =
        () -> {
          entered.complete(null);
          closed.join();
        };
    route.wake(true);
    entered.join();
    try (Arena arena = Arena.ofShared()) {
      route.startGet(0, arena.allocate(JAVA_LONG));
    }
    closed.complete(null);
  }

  /** Runs in a JVM with little direct memory. */
  static final class ShortOfMemory {
    private ShortOfMemory() {}

    public static void main(String[] args) {
      try (TcpTestPe target = new TcpTestPe(1);
          TcpTestPe source = new TcpTestPe(0)) {
        byte[] data = new byte[4000];
        new Random(1).nextBytes(data);
        target.memory().copyFrom(MemorySegment.ofArray(data));
        Endpoint route = source.to(target);
        route.load(0, 8);
        List<ByteBuffer> ballast = new ArrayList<>();
        try {
          while (true) {
            ballast.add(ByteBuffer.allocateDirect(data.length));
          }
        } catch (OutOfMemoryError _) {
          // What is left is too little for the response.
        }
        byte[] read = new byte[data.length];
        route.startGet(0, MemorySegment.ofArray(read));
        TcpTestPe.await(() -> !target.crashes.isEmpty());
        assertThat(ballast).isNotEmpty();
        ballast.clear();
        route.quiet();
        assertThat(read).isEqualTo(data);
        System.out.println("intact");
      }
    }
  }
}
