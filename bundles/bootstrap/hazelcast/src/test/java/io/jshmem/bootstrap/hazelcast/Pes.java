package io.jshmem.bootstrap.hazelcast;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.StartupException;
import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** PEs as threads, which go through a start as the runtime does. */
final class Pes {
  static final int ROUNDS = 4;

  private Pes() {}

  /**
   * Returns "joined" for each PE that got every PE's peer info in every round, or else its error.
   */
  static List<String> start(String mark, Function<Job, Rendezvous> join, TestJob... jobs) {
    Phaser exchanged = new Phaser(jobs.length);
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      return Stream.of(jobs)
          .map(job -> CompletableFuture.supplyAsync(() -> run(mark, join, job, exchanged), threads))
          .toList()
          .stream()
          .map(CompletableFuture::join)
          .toList();
    }
  }

  /** The test's time limit bounds it. */
  static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertThat(Thread.currentThread().isInterrupted()).isFalse();
      LockSupport.parkNanos(5_000_000);
    }
  }

  private static String run(
      String mark, Function<Job, Rendezvous> join, TestJob job, Phaser exchanged) {
    try (Rendezvous rendezvous = join.apply(job)) {
      for (int next = 0; next < ROUNDS; next++) {
        int round = next;
        assertThat(rendezvous.exchange(info(mark, job.pe(), round)))
            .isEqualTo(
                IntStream.range(0, job.size()).mapToObj(pe -> info(mark, pe, round)).toList());
      }
      exchanged.arriveAndAwaitAdvance();
      rendezvous.joined();
      return "joined";
    } catch (StartupException e) {
      return e.getMessage();
    } finally {
      exchanged.arriveAndDeregister();
    }
  }

  private static Map<String, String> info(String mark, int pe, int round) {
    return Map.of("mark", mark, "from", pe + " in round " + round);
  }
}
