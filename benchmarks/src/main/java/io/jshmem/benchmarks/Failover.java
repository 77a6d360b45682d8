package io.jshmem.benchmarks;

import io.jshmem.Shmem;
import io.jshmem.SymmetricLock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/**
 * Takes a lock whose home is PE 0 and creates a name, over and over, until PE 0 has failed. The
 * survivors then print the longest time for which they got nothing done, in seconds.
 */
public final class Failover {
  private static final int WARM_UP_TURNS = 200;

  private Failover() {}

  /** Takes the file that PE 0 writes its process id to, once it may be killed. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Shmem shmem = Shmem.init();
    SymmetricLock lock = shmem.heap().lock("lock 0");
    for (int other = 1; lock.home() != 0; other++) {
      lock = shmem.heap().lock("lock " + other);
    }
    long longest = 0;
    for (int turn = 0; lock.home() == 0 || !shmem.membership().failed().contains(0); turn++) {
      if (turn == WARM_UP_TURNS && shmem.myPe() == 0) {
        Files.writeString(Path.of(args[0]), Long.toString(ProcessHandle.current().pid()));
      }
      long start = System.nanoTime();
      lock.lock();
      try {
        shmem.heap().longs(shmem.myPe() + " " + turn, 1);
      } finally {
        lock.unlock();
      }
      Thread.sleep(5);
      longest = turn < WARM_UP_TURNS / 2 ? 0 : Math.max(longest, System.nanoTime() - start);
    }
    System.out.printf(Locale.ROOT, "%.2f%n", longest / 1e9);
    shmem.close();
  }
}
