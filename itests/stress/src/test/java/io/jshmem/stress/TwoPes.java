package io.jshmem.stress;

import io.jshmem.PeBody;
import io.jshmem.Shmem;
import io.jshmem.SymmetricLongs;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** A job of two PEs that lasts as long as the JVM, and lends its handles to other threads. */
final class TwoPes {
  private TwoPes() {}

  /** Fills the arrays with each PE's handle, and its view of one symmetric array. */
  static void start(Shmem[] pes, SymmetricLongs[] words, long length) {
    Semaphore joined = new Semaphore(0);
    PeBody lend =
        shmem -> {
          pes[shmem.myPe()] = shmem;
          words[shmem.myPe()] = shmem.heap().longs(length);
          joined.release();
          new CountDownLatch(1).await();
        };
    Thread.ofPlatform().daemon().start(() -> Shmem.runThreads(2, lend));
    joined.acquireUninterruptibly(2);
  }
}
