package io.jshmem.itests.programs;

import io.jshmem.Compare;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.Signal;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Parallel programs that are wrong, or only look so. The first argument picks one. */
@SuppressWarnings("LockNotBeforeTry") // They never get as far as unlocking.
public final class Mistakes {
  private Mistakes() {}

  public static void main(String[] args) throws InterruptedException {
    try (Shmem shmem = Shmem.init()) {
      switch (args[0]) {
        case "receives" -> receiveInACycle(shmem);
        case "locks" -> lockInACycle(shmem);
        case "late-help" -> waitForLateHelp(shmem);
        case "bad-arguments" -> passBadArguments(shmem);
        case "no-quiet" -> omitQuietAndFence(shmem);
        default -> waitForASleeper(shmem);
      }
    }
  }

  /** PE 2 stays busy, and could not help. */
  private static void receiveInACycle(Shmem shmem) throws InterruptedException {
    int me = shmem.myPe();
    if (me == 2) {
      Thread.sleep(Duration.ofHours(1));
    }
    shmem.messages().send(1 - me, 5, new long[1], 0, 1);
    shmem.messages().receive(1 - me, 7, new long[1], 0, 1);
  }

  private static void lockInACycle(Shmem shmem) {
    List<SymmetricLock> locks = List.of(shmem.heap().lock(), shmem.heap().lock("second"));
    Thread.ofPlatform().daemon().start(() -> LockSupport.parkNanos(Long.MAX_VALUE));
    locks.get(shmem.myPe()).lock();
    shmem.barrierAll();
    locks.get(1 - shmem.myPe()).lock();
  }

  /** Each pair of PEs waits for a helper that the JVM shows in another way. */
  private static void waitForLateHelp(Shmem shmem) {
    int me = shmem.myPe();
    Runnable help = () -> shmem.messages().send(me + 1, 0, MemorySegment.NULL);
    Runnable sleepAndHelp =
        () -> {
          LockSupport.parkNanos(5_000_000_000L);
          help.run();
        };
    switch (me) {
      case 0 -> Thread.startVirtualThread(sleepAndHelp);
      case 2 -> CompletableFuture.delayedExecutor(5, TimeUnit.SECONDS).execute(help);
      default -> {}
    }
    shmem.messages().receive(me ^ 1, 0, MemorySegment.NULL);
    if (me % 2 == 1) {
      shmem.messages().send(me - 1, 0, MemorySegment.NULL);
    }
  }

  /** PE 1 takes its time over the exception, so that PE 0's comes first. */
  private static void passBadArguments(Shmem shmem) throws InterruptedException {
    try {
      shmem.world().reduce(Reduction.SUM, new long[2], new long[2 + shmem.myPe()]);
    } finally {
      Thread.sleep(20L * shmem.myPe());
    }
  }

  /** Prints whether PE 1 saw a put: without a quiet, without a fence, and with each. */
  private static void omitQuietAndFence(Shmem shmem) {
    SymmetricLongs data = shmem.heap().longs(4);
    SymmetricLongs flags = shmem.heap().longs(4);
    for (int step = 0; step < 4; step++) {
      shmem.barrierAll();
      if (shmem.myPe() == 0) {
        data.at(1).put(step, 1);
        switch (step) {
          case 2 -> shmem.quiet();
          case 3 -> shmem.fence();
          default -> {}
        }
      }
      if (step % 2 == 0) {
        shmem.world().sync();
      } else if (shmem.myPe() == 0) {
        flags.at(1).signal(step, Signal.SET, 1);
      } else {
        flags.local().waitUntil(step, Compare.EQ, 1);
      }
      if (shmem.myPe() == 1) {
        System.out.print(data.local().get(step));
      }
      shmem.world().sync();
    }
  }

  private static void waitForASleeper(Shmem shmem) throws InterruptedException {
    shmem.barrierAll();
    if (shmem.myPe() == 0) {
      shmem.barrierAll();
    }
    while (shmem.world().size() > 0) {
      Thread.sleep(300);
      System.out.println("ready");
    }
  }
}
