package io.jshmem.launcher.bench;

import io.jshmem.Longs;
import io.jshmem.Shmem;
import io.jshmem.SymmetricLongs;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;

/** The pause that a swap between shm and tcp makes in a tight loop of atomics. */
final class SwapRow {
  private SwapRow() {}

  /** Swaps so many times, prints the median of the longest call during each, and swaps back. */
  static void run(Shmem shmem, int swaps) {
    SymmetricLongs word = shmem.heap().longs(1);
    if (shmem.myPe() == 0) {
      long[] pauses = new long[swaps];
      Arrays.setAll(pauses, swap -> longestCall(shmem, word.at(1), swap % 2 == 0 ? "tcp" : "shm"));
      shmem.components().set("spml", "");
      Arrays.sort(pauses);
      System.out.printf(Locale.ROOT, "%-16s %12.2f ns%n", "swap_pause", (double) pauses[swaps / 2]);
    }
    shmem.barrierAll();
    word.free();
  }

  private static long longestCall(Shmem shmem, Longs theirs, String transport) {
    CompletableFuture<?> swap =
        CompletableFuture.runAsync(() -> shmem.components().set("spml", transport));
    long longest = 0;
    for (long before = System.nanoTime(); !swap.isDone(); ) {
      theirs.fetchAdd(0, 1);
      long now = System.nanoTime();
      longest = Math.max(longest, now - before);
      before = now;
    }
    swap.join();
    return longest;
  }
}
