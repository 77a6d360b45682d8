package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Compare;
import io.jshmem.LocalLongs;
import io.jshmem.PeBody;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.ShmemException;
import io.jshmem.StartupException;
import io.jshmem.Status;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The library call that runs a job inside a unit test, used as users would. */
final class RunThreadsIT {
  @Test
  void theLambdaRunsOnEveryPeAndSharesTheCallersState() {
    Set<Long> sums = ConcurrentHashMap.newKeySet();
    Shmem.runThreads(
        4,
        shmem -> sums.add(10 * shmem.world().reduce(Reduction.SUM, shmem.myPe()) + shmem.myPe()));
    assertThat(sums).containsExactlyInAnyOrder(60L, 61L, 62L, 63L);
    assertThat(Shmem.isInitialized()).isFalse();
  }

  @Test
  void initInsideFindsTheCallersPe() {
    Shmem.runThreads(
        3,
        shmem -> {
          FutureTask<Integer> child =
              new FutureTask<>(
                  () -> {
                    try (Shmem again = Shmem.init()) {
                      return again.myPe();
                    }
                  });
          Thread.ofVirtual().start(child);
          assertThat(child.get()).isEqualTo(shmem.myPe());
        });
  }

  @Test
  void theFirstFailureIsRethrownWhereverTheOthersWait() {
    AssertionError planted = new AssertionError("planted");
    PeBody body =
        shmem -> {
          SymmetricLongs flag = shmem.heap().longs(1);
          try (shmem) {
            switch (shmem.myPe()) {
              case 0 -> shmem.barrierAll();
              case 1 -> flag.local().waitUntil(0, Compare.EQ, 1);
              case 2 -> shmem.messages().receive(3, 0, MemorySegment.NULL);
              case 3 -> new CountDownLatch(1).await();
              default -> throw planted;
            }
          }
        };
    assertThatThrownBy(() -> Shmem.runThreads(5, body)).isSameAs(planted);
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().matches("(jshmem-)?pe-?\\d+"));
  }

  @Test
  void aFailureOrAnInterruptNamesThePeAndWhatTheOthersWaitFor() {
    Thread caller = Thread.currentThread();
    for (boolean interrupts : List.of(false, true)) {
      PeBody body =
          shmem -> {
            if (shmem.myPe() == 0) {
              shmem.barrierAll();
            }
            while (!Thread.getAllStackTraces().entrySet().stream()
                .anyMatch(
                    thread ->
                        thread.getKey().getName().equals("pe-0")
                            && Arrays.toString(thread.getValue())
                                .matches(".*awaitInQueue.*barrierAll.*"))) {
              Thread.sleep(10);
            }
            if (!interrupts) {
              throw new AssertionError("planted");
            }
            caller.interrupt();
            new CountDownLatch(1).await();
          };
      assertThatThrownBy(() -> Shmem.runThreads(2, body))
          .hasStackTraceContaining(interrupts ? "PE 1 is in no wait" : "thrown on PE 1")
          .hasStackTraceContaining(
              "PE 0 waits for barrier on the world team; missing: PE 1, in barrierAll at RunThreadsIT.java:");
      assertThat(Thread.interrupted()).isEqualTo(interrupts);
    }
  }

  @Test
  void aCheckedFailureIsTheCause() {
    IOException planted = new IOException("planted");
    assertThatThrownBy(
            () ->
                Shmem.runThreads(
                    2,
                    _ -> {
                      throw planted;
                    }))
        .isInstanceOf(ShmemException.class)
        .cause()
        .isSameAs(planted);
  }

  @Test
  void aGlobalExitEndsOnlyTheJob() {
    IntFunction<PeBody> exiting =
        status ->
            shmem -> {
              if (shmem.myPe() == 1) {
                shmem.globalExit(status);
              }
              shmem.barrierAll();
              throw new AssertionError("the barrier was passed");
            };
    Shmem.runThreads(2, exiting.apply(0));
    assertThatThrownBy(() -> Shmem.runThreads(2, exiting.apply(3)))
        .isInstanceOf(ShmemException.class)
        .hasMessageContaining("globalExit(3)");
  }

  @Test
  void badSettingsAreRefused() {
    assertThatThrownBy(() -> Shmem.runThreads(0, _ -> {}))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> Shmem.runThreads(2, Map.of("lock", "tiket"), _ -> {}))
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll("runThreads", "ticket");
  }

  @Test
  void closeOnAnotherThreadEndsAWait() {
    Shmem.runThreads(
        1,
        shmem -> {
          CompletableFuture<Status> pending =
              shmem.messages().startReceive(0, 0, MemorySegment.NULL).toFuture();
          LocalLongs flag = shmem.heap().longs(1).local();
          Thread.ofPlatform().start(shmem::close);
          assertThatThrownBy(() -> flag.waitUntil(0, Compare.EQ, 1))
              .isInstanceOf(IllegalStateException.class);
          assertThatThrownBy(pending::join).hasCauseInstanceOf(IllegalStateException.class);
        });
  }

  @Test
  void everyCombinationOfComponentsWorksOnOneToEightPes() {
    for (int combination = 0; combination < 8; combination++) {
      Map<String, String> components =
          Map.of(
              "memheap",
              (combination & 1) == 0 ? "bestfit" : "buddy",
              "atomic",
              (combination & 2) == 0 ? "hardware" : "basic",
              "lock",
              (combination & 4) == 0 ? "queue" : "ticket");
      for (int pes = 1; pes <= 8; pes++) {
        Shmem.runThreads(pes, components, shmem -> countTogether(shmem, components));
      }
    }
  }

  @Test
  void jobsLeaveNoMappingAndNoDescriptorBehind() throws IOException {
    Shmem.runThreads(3, shmem -> shmem.heap().longs(5).at(0).add(0, 1));
    assertThat(Files.readString(Path.of("/proc/self/maps"))).doesNotContain(".heap");
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      assertThat(descriptors.toList())
          .noneMatch(
              descriptor ->
                  Files.exists(descriptor)
                      && Command.unchecked(() -> Files.readSymbolicLink(descriptor))
                          .toString()
                          .matches(".*\\.(heap|rendezvous).*"));
    }
  }

  private static void countTogether(Shmem shmem, Map<String, String> components) {
    components.forEach(
        (framework, name) -> assertThat(shmem.components().selected(framework)).isEqualTo(name));
    SymmetricLongs counters = shmem.heap().longs(2);
    SymmetricLock lock = shmem.heap().lock();
    for (int i = 0; i < 20; i++) {
      counters.at(0).add(0, 1);
      lock.lock();
      try {
        counters.at(0).put(1, counters.at(0).get(1) + 1);
      } finally {
        lock.unlock();
      }
    }
    shmem.barrierAll();
    assertThat(counters.at(0).get(0))
        .isEqualTo(counters.at(0).get(1))
        .isEqualTo(shmem.world().reduce(Reduction.SUM, 20));
  }
}
