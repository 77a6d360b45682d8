package io.jshmem.itests.rdma;

import io.jshmem.Shmem;
import io.jshmem.SymmetricLongs;

/** A program whose compiled code needs the JVM's own handler of SIGSEGV while UCX is in use. */
public final class Signals {
  private static volatile int[] sometimesNull = {1};
  private static volatile boolean stop;

  private Signals() {}

  /** Prints its transport, and how many null pointers it caught. */
  public static void main(String[] args) throws InterruptedException {
    try (Shmem shmem = Shmem.init()) {
      int other = 1 - shmem.myPe();
      SymmetricLongs count = shmem.heap().longs(1);
      // Only a safepoint's fault takes this thread out of its loop for a collection.
      Thread spinner = Thread.ofPlatform().start(Signals::spin);
      for (int round = 0; round < 20; round++) {
        sometimesNull = new int[] {1};
        for (int i = 0; i < 100_000; i++) {
          read();
        }
        sometimesNull = null;
        count.at(other).add(0, 1 - read());
        System.gc();
      }
      stop = true;
      spinner.join();
      shmem.barrierAll();
      if (other == 1) {
        System.out.println(shmem.components().transportTo(other) + " " + count.local().get(0));
      }
    }
  }

  private static int read() {
    try {
      return sometimesNull[0];
    } catch (NullPointerException expected) {
      return 0;
    }
  }

  private static void spin() {
    while (!stop) {
      Thread.onSpinWait();
    }
  }
}
