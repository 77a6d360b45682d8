package io.jshmem.benchmarks;

import io.jshmem.Reduction;
import io.jshmem.Shmem;
import java.util.Arrays;
import java.util.Locale;

/**
 * Times a counter and a lock that two processes share, in jshmem or in Hazelcast. Either way the
 * processes are a job, whose barriers lie between the rounds.
 *
 * <p>The rows {@code near} and {@code far} are each process alone: the quicker, which holds the
 * object, and the other. The row {@code both} has them contend, and is a round's time over the
 * operations of both.
 */
public final class CounterAndLock {
  private static final int UNTIMED = 5;
  private static final int TIMED = 9;
  private static final int BOTH = -1;

  /** Operations between two readings of the clock, which takes longer than the quickest. */
  private static final int BATCH = 256;

  private final Shmem shmem;
  private final long roundNanos;
  private long operations;

  private CounterAndLock(Shmem shmem, long roundNanos) {
    this.shmem = shmem;
    this.roundNanos = roundNanos;
  }

  /** Takes {@code jshmem} or {@code hazelcast}, and the milliseconds of a round. */
  public static void main(String[] args) {
    boolean isHazelcast = args[0].equals("hazelcast");
    try (Shmem shmem = Shmem.init();
        Shared shared = isHazelcast ? new SharedInHazelcast(shmem) : new SharedInJshmem(shmem)) {
      String side = isHazelcast ? "hazelcast" : "jshmem_" + shmem.components().selected("spml");
      CounterAndLock timer = new CounterAndLock(shmem, Long.parseLong(args[1]) * 1_000_000);
      timer.rows("counter_%s_" + side, shared::count);
      if (shmem.myPe() == 0 && shared.count() != timer.operations) {
        throw new IllegalStateException("the counter is not at " + timer.operations);
      }
      timer.rows("lock_%s_" + side, shared::lockAndUnlock);
    }
  }

  private void rows(String name, Runnable operation) {
    double first = median(0, operation);
    double second = median(1, operation);
    print(name.formatted("near"), Math.min(first, second));
    print(name.formatted("far"), Math.max(first, second));
    print(name.formatted("both"), median(BOTH, operation));
  }

  private double median(int who, Runnable operation) {
    double[] nanos = new double[UNTIMED + TIMED];
    Arrays.setAll(nanos, _ -> round(who == BOTH || who == shmem.myPe(), operation));
    return Arrays.stream(nanos, UNTIMED, nanos.length).sorted().toArray()[TIMED / 2];
  }

  private double round(boolean takesPart, Runnable operation) {
    shmem.barrierAll();
    long start = System.nanoTime();
    long elapsed = 0;
    long done = 0;
    while (takesPart && elapsed < roundNanos) {
      batch(operation);
      done += BATCH;
      elapsed = System.nanoTime() - start;
    }
    long total = shmem.world().reduce(Reduction.SUM, done);
    operations += total;
    return (double) shmem.world().reduce(Reduction.MAX, elapsed) / (double) total;
  }

  private static void batch(Runnable operation) {
    for (int i = 0; i < BATCH; i++) {
      operation.run();
    }
  }

  private void print(String row, double nanos) {
    if (shmem.myPe() == 0) {
      System.out.printf(Locale.ROOT, "%s %.2f%n", row, nanos);
    }
  }
}
