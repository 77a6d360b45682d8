package io.jshmem.benchmarks;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.jshmem.Codec;
import io.jshmem.Counter;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import java.util.Arrays;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import net.openhft.chronicle.map.ChronicleMap;

/**
 * Times a replicated counter and map, Hazelcast's map with one synchronous backup, or a bare
 * Chronicle Map. The processes take turns. A row is the time of the second quickest, as the
 * quickest owns the key or leads the log.
 */
public final class CounterAndMap {
  /** On two cores the JIT needs many seconds for either side. */
  private static final int UNTIMED = 15;

  private static final int TIMED = 5;
  private static final int BATCH = 16;
  private static final int THREADS = 64;
  private static final byte[] VALUE = new byte[100];

  private final Shmem shmem;
  private final String side;
  private final long roundNanos;
  private final ExecutorService threads;

  private CounterAndMap(Shmem shmem, String side, long roundNanos, ExecutorService threads) {
    this.shmem = shmem;
    this.side = side;
    this.roundNanos = roundNanos;
    this.threads = threads;
  }

  /**
   * Takes {@code jshmem}, {@code hazelcast} or {@code chronicle}, and the milliseconds of a round.
   */
  public static void main(String[] args) throws InterruptedException {
    try (Shmem shmem = Shmem.init();
        ExecutorService threads = Executors.newFixedThreadPool(THREADS)) {
      CounterAndMap timer =
          new CounterAndMap(shmem, args[0], Long.parseLong(args[1]) * 1_000_000, threads);
      switch (args[0]) {
        case "jshmem" -> {
          Counter counter = shmem.replicated().counter("counter");
          timer.counterRows(() -> counter.addAndGet(1) - 1);
          timer.mapRows(shmem.replicated().map("map", Codec.STRING, Codec.BYTES));
        }
        case "hazelcast" -> {
          HazelcastInstance member = HazelcastMembers.start(shmem, 1);
          IMap<String, Long> counters = member.getMap(HazelcastMembers.COUNTERS);
          timer.counterRows(() -> counters.executeOnKey("counter", HazelcastMembers.INCREMENT));
          timer.mapRows(member.getMap("map"));
          member.getLifecycleService().terminate();
        }
        default -> {
          try (ChronicleMap<String, byte[]> map =
              ChronicleMap.of(String.class, byte[].class)
                  .averageKey("key")
                  .averageValue(VALUE)
                  .entries(1000)
                  .create()) {
            timer.mapRows(map);
          }
        }
      }
    }
  }

  private void counterRows(LongSupplier increment) throws InterruptedException {
    Runnable add =
        () -> {
          var _ = increment.getAsLong();
        };
    long added = row("counter_add", 1, add) + row("counter_add_64_threads", THREADS, add);
    long total = shmem.world().reduce(Reduction.SUM, added);
    if (shmem.myPe() == 0 && increment.getAsLong() != total) {
      throw new IllegalStateException("the counter is not at " + total);
    }
  }

  private void mapRows(Map<String, byte[]> map) throws InterruptedException {
    row("map_put", 1, () -> map.put("key", VALUE));
    row("map_get", 1, () -> requireNonNull(map.get("key")));
  }

  /** Returns how many operations this process has done. */
  private long row(String name, int threadCount, Runnable operation) throws InterruptedException {
    long operations = 0;
    double[] nanos = new double[UNTIMED + TIMED];
    for (int turn = 0; turn < nanos.length * shmem.nPes(); turn++) {
      if (turn % shmem.nPes() == shmem.myPe()) {
        long start = System.nanoTime();
        Callable<Long> loop = () -> repeat(operation, start + roundNanos);
        long done =
            threads.invokeAll(Collections.nCopies(threadCount, loop)).stream()
                .mapToLong(Future::resultNow)
                .sum();
        nanos[turn / shmem.nPes()] = (double) (System.nanoTime() - start) / (double) done;
        operations += done;
      }
      shmem.barrierAll();
    }
    double median = Arrays.stream(nanos, UNTIMED, nanos.length).sorted().toArray()[TIMED / 2];
    double[] medians = shmem.world().collectUneven(new double[] {median});
    Arrays.sort(medians);
    if (shmem.myPe() == 0) {
      System.out.printf(Locale.ROOT, "%s %s %.0f%n", name, side, medians[1]);
    }
    return operations;
  }

  private static long repeat(Runnable operation, long until) {
    long done = 0;
    for (; System.nanoTime() - until < 0; done += BATCH) {
      for (int i = 0; i < BATCH; i++) {
        operation.run();
      }
    }
    return done;
  }
}
