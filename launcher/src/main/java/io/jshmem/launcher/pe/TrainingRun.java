package io.jshmem.launcher.pe;

import io.jshmem.Compare;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.SymmetricLongs;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/**
 * The job that bin/jshmem runs once, so that the JVM's AOT cache has the classes that most jobs
 * load.
 */
public final class TrainingRun {
  private TrainingRun() {}

  public static void main(String[] args) {
    try (Shmem shmem = Shmem.init()) {
      SymmetricLongs words = shmem.heap().longs(2);
      words.at(0).put(0, shmem.heap().ints(1).at(0).fetchAdd(0, 1));
      words.at(0).atomicSet(1, shmem.world().reduce(Reduction.SUM, words.at(0).get(0)));
      // Long enough for the doorbell to link its system call.
      words.local().waitUntil(0, Compare.NE, 0, Duration.ofMillis(1200));
      shmem
          .messages()
          .sendReceive(0, 0, MemorySegment.ofArray(new long[1]), 0, 0, words.local().segment());
      shmem.barrierAll();
      words.free();
    }
    // A job of one PE meets nobody. Only one process can write the cache, so these are threads.
    Shmem.runThreads(2, Shmem::barrierAll);
  }
}
