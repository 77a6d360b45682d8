package io.jshmem.benchmarks;

import io.jshmem.Compare;
import io.jshmem.Messages;
import io.jshmem.Shmem;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Locale;

/** Prints how much of a core PE 1's whole process uses while it waits five seconds, in each way. */
public final class Idle {
  private static final Duration WAIT = Duration.ofSeconds(5);

  private Idle() {}

  public static void main(String[] args) throws InterruptedException {
    try (Shmem shmem = Shmem.init()) {
      SymmetricLongs flag = shmem.heap().longs(1);
      SymmetricLock lock = shmem.heap().lock();
      if (shmem.myPe() == 0) {
        lock.lock();
      }
      Messages messages = shmem.messages();
      // Lets the JIT finish with the start-up's code.
      Thread.sleep(2000);
      measure(shmem, "barrier", shmem::barrierAll, shmem::barrierAll);
      measure(
          shmem,
          "waitUntil",
          () -> flag.local().waitUntil(0, Compare.EQ, 1),
          () -> flag.at(1).put(0, 1));
      measure(
          shmem,
          "receive",
          () -> messages.receive(0, 0, MemorySegment.NULL),
          () -> messages.send(1, 0, MemorySegment.NULL));
      measure(shmem, "lock", lock::lock, lock::unlock);
    }
  }

  private static void measure(Shmem shmem, String name, Runnable wait, Runnable release)
      throws InterruptedException {
    shmem.barrierAll();
    if (shmem.myPe() == 0) {
      Thread.sleep(WAIT);
      release.run();
    } else {
      long before = processorNanos();
      wait.run();
      System.out.printf(
          Locale.ROOT,
          "%-10s %.1f%% of a core%n",
          name,
          100.0 * (double) (processorNanos() - before) / (double) WAIT.toNanos());
    }
  }

  private static long processorNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }
}
