package io.jshmem.launcher.bench;

import io.jshmem.Shmem;
import java.util.regex.Pattern;

/**
 * The program behind {@code jshmem bench}; benchmarks/open-mpi has the same loops for Open MPI.
 * Rows for two PEs use PEs 0 and 1. Arguments: a pattern for the rows, a divisor of the loop
 * counts, and the number of swaps to make first.
 */
public final class Bench {
  private Bench() {}

  public static void main(String[] args) {
    try (Shmem shmem = Shmem.init()) {
      if (Integer.parseInt(args[2]) > 0) {
        SwapRow.run(shmem, Integer.parseInt(args[2]));
      }
      Stopwatch watch = new Stopwatch(shmem, Pattern.compile(args[0]), Integer.parseInt(args[1]));
      new OneSidedRows(shmem, watch).run();
      new MessageRows(shmem, watch).run();
      new CollectiveRows(shmem, watch).run();
      new IndexedRows(shmem, watch).run();
      watch.requireAnyRow();
    }
  }
}
