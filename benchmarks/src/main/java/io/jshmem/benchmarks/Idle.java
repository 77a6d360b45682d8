package io.jshmem.benchmarks;

import io.jshmem.Compare;
import io.jshmem.Messages;
import io.jshmem.Shmem;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Locale;

/**
 * Prints how much of a core PE 1's whole process uses while it waits, in each way. The argument is
 * the seconds of each wait, five by default.
 */
public final class Idle {
  private final Shmem shmem;
  private final Duration duration;

  private Idle(Shmem shmem, Duration duration) {
    this.shmem = shmem;
    this.duration = duration;
  }

  public static void main(String[] args) throws InterruptedException {
    try (Shmem shmem = Shmem.init()) {
      SymmetricLongs flag = shmem.heap().longs(1);
      SymmetricLock lock = shmem.heap().lock();
      if (shmem.myPe() == 0) {
        lock.lock();
      }
      Messages messages = shmem.messages();
      Idle idle =
          new Idle(shmem, Duration.ofSeconds(args.length > 0 ? Long.parseLong(args[0]) : 5));
      // Lets the JIT finish with the start-up's code.
      Thread.sleep(2000);
      idle.measure("barrier", shmem::barrierAll, shmem::barrierAll);
      idle.measure(
          "waitUntil", () -> flag.local().waitUntil(0, Compare.EQ, 1), () -> flag.at(1).put(0, 1));
      idle.measure(
          "receive",
          () -> messages.receive(0, 0, MemorySegment.NULL),
          () -> messages.send(1, 0, MemorySegment.NULL));
      idle.measure("lock", lock::lock, lock::unlock);
    }
  }

  private void measure(String name, Runnable wait, Runnable release) throws InterruptedException {
    shmem.barrierAll();
    if (shmem.myPe() == 0) {
      Thread.sleep(duration);
      release.run();
    } else {
      long before = processorNanos();
      wait.run();
      System.out.printf(
          Locale.ROOT,
          "%-10s %.1f%% of a core%n",
          name,
          100.0 * (double) (processorNanos() - before) / (double) duration.toNanos());
    }
  }

  private static long processorNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }
}
