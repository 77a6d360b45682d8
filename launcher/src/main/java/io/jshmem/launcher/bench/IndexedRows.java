package io.jshmem.launcher.bench;

import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.SymmetricLongs;
import java.util.SplittableRandom;

/** The rows of random elements, reached by one indexed call and by a call for each. */
final class IndexedRows {
  private static final int COUNT = 100_000;

  private final Shmem shmem;
  private final Stopwatch watch;
  private final SymmetricLongs table;
  private final long[] indexes = new SplittableRandom(1).longs(COUNT, 0, COUNT).toArray();
  private final long[] values = new long[COUNT];

  IndexedRows(Shmem shmem, Stopwatch watch) {
    this.shmem = shmem;
    this.watch = watch;
    this.table = shmem.heap().longs(COUNT);
  }

  void run() {
    watch.row(
        "get_indexed", 1, COUNT, count -> table.at(1).getIndexed(indexes, values, (int) count));
    watch.row("get_each", 1, COUNT / 100, this::getEach);
    watch.row("add_indexed", 1, COUNT, this::addIndexed);
    watch.row("add_each", 1, COUNT, this::addEach);
  }

  private void getEach(long count) {
    for (int i = 0; i < (int) count; i++) {
      values[i] = table.at(1).get(indexes[i]);
    }
  }

  private void addIndexed(long count) {
    table.at(1).accumulateIndexed(Reduction.SUM, indexes, values, (int) count);
    shmem.quiet();
  }

  private void addEach(long count) {
    for (int i = 0; i < (int) count; i++) {
      table.at(1).add(indexes[i], values[i]);
    }
    shmem.quiet();
  }
}
