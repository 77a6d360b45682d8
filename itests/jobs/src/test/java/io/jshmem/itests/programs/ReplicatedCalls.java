package io.jshmem.itests.programs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Codec;
import io.jshmem.Counter;
import io.jshmem.Replicated;
import io.jshmem.ReplicatedMap;
import io.jshmem.Shmem;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Uses each kind of replicated object from several threads of every PE, and checks the sums. */
public final class ReplicatedCalls {
  private static final int THREADS = 4;
  private static final int CALLS = 50;

  private ReplicatedCalls() {}

  public static void main(String[] args) throws Exception {
    try (Shmem shmem = Shmem.init()) {
      Replicated objects = shmem.replicated();
      Counter numbers = objects.counter("numbers");
      Counter taken = objects.counter("taken");
      ReplicatedMap<String, Long> sums = objects.map("sums", Codec.STRING, Codec.LONG);
      BlockingQueue<Long> work = objects.queue("work", Codec.LONG, 2);
      Callable<Void> producer =
          () -> {
            for (int call = 0; call < CALLS; call++) {
              long number = numbers.addAndGet(1);
              sums.merge("all", number, Long::sum);
              work.put(number);
            }
            return null;
          };
      Callable<Void> consumer =
          () -> {
            for (int call = 0; call < CALLS; call++) {
              taken.addAndGet(work.take());
            }
            return null;
          };
      try (ExecutorService threads = Executors.newCachedThreadPool()) {
        for (Future<Void> each :
            threads.invokeAll(
                Collections.nCopies(THREADS, List.of(producer, consumer)).stream()
                    .flatMap(List::stream)
                    .toList())) {
          each.get();
        }
      }
      shmem.barrierAll();
      long calls = (long) shmem.nPes() * THREADS * CALLS;
      assertThat(List.of(taken.get(), sums.get("all"))).containsOnly(calls * (calls + 1) / 2);
      assertThat(work.poll(1, TimeUnit.MILLISECONDS)).isNull();
      assertThat(objects.names()).containsExactly("numbers", "sums", "taken", "work");
      shmem.barrierAll();

      String brief = "brief " + shmem.myPe();
      sums.put(brief, 1L, Duration.ofMillis(50));
      Thread.sleep(100);
      assertThat(sums.get(brief)).isNull();
      ReplicatedMap<Long, byte[]> large = objects.map("large", Codec.LONG, Codec.BYTES);
      large.put((long) shmem.myPe(), new byte[1 << 20]);
      assertThatThrownBy(() -> large.put(0L, new byte[(1 << 20) + 1]))
          .isInstanceOf(IllegalArgumentException.class);
      shmem.barrierAll();
      assertThat(large.get(0L)).hasSize(1 << 20);
      shmem.barrierAll();
      objects.remove("numbers");
      assertThatThrownBy(numbers::get).isInstanceOf(IllegalStateException.class);
      if (shmem.myPe() == 0) {
        IO.println("right");
      }
    }
  }
}
