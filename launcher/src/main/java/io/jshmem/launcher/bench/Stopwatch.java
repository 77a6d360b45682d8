package io.jshmem.launcher.bench;

import io.jshmem.Shmem;
import io.jshmem.StartupException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;

/** Times rows: the median of nine rounds after three untimed ones, each between two barriers. */
final class Stopwatch {
  private static final int UNTIMED = 3;
  private static final int TIMED = 9;

  private final Shmem shmem;
  private final Pattern wanted;
  private final int shrink;
  private final com.sun.management.ThreadMXBean threads =
      (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
  private final List<String> names = new ArrayList<>();

  Stopwatch(Shmem shmem, Pattern wanted, int shrink) {
    this.shmem = shmem;
    this.wanted = wanted;
    this.shrink = shrink;
  }

  /** Times a loop that only the first {@code pes} PEs run. */
  void row(String name, int pes, long fullCount, LongConsumer loop) {
    names.add(name);
    if (!wanted.matcher(name).matches()) {
      return;
    }
    long count = Math.max(8, fullCount / shrink);
    LongConsumer body = shmem.myPe() < pes ? loop : _ -> {};
    warmUp(Math.max(1, count / 40), body);
    double[] nanos = new double[TIMED];
    double[] garbage = new double[TIMED];
    for (int round = -UNTIMED; round < TIMED; round++) {
      long allocated = threads.getCurrentThreadAllocatedBytes();
      shmem.barrierAll();
      long start = System.nanoTime();
      body.accept(count);
      shmem.barrierAll();
      if (round >= 0) {
        nanos[round] = (double) (System.nanoTime() - start) / (double) count;
        garbage[round] =
            (double) (threads.getCurrentThreadAllocatedBytes() - allocated) / (double) count;
      }
    }
    if (shmem.myPe() == 0) {
      System.out.printf(
          Locale.ROOT, "%-16s %12.2f ns %10.2f B%n", name, median(nanos), median(garbage));
    }
  }

  void requireAnyRow() {
    if (names.stream().noneMatch(wanted.asMatchPredicate())) {
      throw new StartupException(
          "no row matches " + wanted + "; the rows are " + String.join(", ", names));
    }
  }

  /** The pauses leave a core to the JIT, which has none while the PEs spin. */
  private void warmUp(long count, LongConsumer body) {
    for (int pass = 0; pass < 6; pass++) {
      for (int call = 0; call < 20; call++) {
        body.accept(count);
      }
      LockSupport.parkNanos(40_000_000);
      shmem.barrierAll();
    }
  }

  private static double median(double[] samples) {
    Arrays.sort(samples);
    return samples[samples.length / 2];
  }
}
