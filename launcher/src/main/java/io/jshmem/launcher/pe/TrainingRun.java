package io.jshmem.launcher.pe;

import io.jshmem.Compare;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.Signal;
import io.jshmem.SymmetricDoubles;
import io.jshmem.SymmetricLongs;
import io.jshmem.Team;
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
    Shmem.runThreads(2, TrainingRun::communicate);
  }

  /** The first call of each kind would otherwise spend milliseconds on linking its lambdas. */
  private static void communicate(Shmem shmem) {
    int other = 1 - shmem.myPe();
    SymmetricLongs flags = shmem.heap().longs(2);
    SymmetricDoubles doubles = shmem.heap().doubles(8);
    doubles.at(other).putSignal(0, new double[8], 0, 8, flags, 0, Signal.ADD, 1);
    flags.local().waitUntil(0, Compare.GT, 0);
    doubles.local().get(0, new double[8], 0, 8);
    doubles.local().store(0, doubles.local().load(1));
    shmem.heap().ints(8).at(other).startPut(0, new int[8], 0, 8);
    shmem.heap().bytes(8).at(other).put(0, new byte[8], 0, 8);
    shmem.fence();
    flags.at(other).add(1, flags.at(other).compareSwap(1, 0, flags.at(other).atomicFetch(1)));
    shmem.barrierAll();

    Team world = shmem.world();
    // Small and large data take different algorithms.
    for (int length : new int[] {2, 1 << 14}) {
      world.broadcast(0, new long[length], new long[length]);
      world.reduce(Reduction.SUM, new long[length], new long[length]);
      world.reduce(Reduction.SUM, new double[length], new double[length]);
      world.exclusiveScan(Reduction.SUM, new long[length], new long[length]);
      world.allToAll(new long[length], new long[length]);
      world.collect(new long[length], new long[2 * length]);
      var _ = world.collectUneven(new double[length]);
      var _ = world.collectUneven(new byte[length]);
    }
  }
}
