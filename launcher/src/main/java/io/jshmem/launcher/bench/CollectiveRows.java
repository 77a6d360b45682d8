package io.jshmem.launcher.bench;

import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.Team;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The rows of collectives on buffers. */
final class CollectiveRows {
  private static final int MIB = 1 << 20;

  private final Team world;
  private final Stopwatch watch;
  private final MemorySegment source = Arena.global().allocate(MIB, 64);
  private final MemorySegment into = Arena.global().allocate(MIB, 64);

  CollectiveRows(Shmem shmem, Stopwatch watch) {
    this.world = shmem.world();
    this.watch = watch;
  }

  void run() {
    int even = MIB - MIB % world.size();
    row("sum_1m", 200, () -> world.reduce(Reduction.SUM, ValueLayout.JAVA_DOUBLE, source, into));
    row("broadcast_1m", 200, () -> world.broadcast(0, into, into));
    row("all_to_all_1m", 200, () -> world.allToAll(source.asSlice(0, even), into.asSlice(0, even)));
    rows("8b", 50_000, 1);
    rows("1m", 100, MIB / Long.BYTES / world.size());
  }

  /** Each PE's block has so many longs. */
  private void rows(String size, long count, int block) {
    long[] own = new long[block];
    long[] all = new long[block * world.size()];
    long[] data = block == 1 ? own : all;
    long[] sum = new long[data.length];
    long[][] parts = new long[world.size()][block];
    row("scatter_" + size, count, () -> world.scatter(0, all, own));
    row("gather_" + size, count, () -> world.gather(0, own, all));
    row("sum_to_" + size, count, () -> world.reduceTo(0, Reduction.SUM, data, sum));
    row("sum_scatter_" + size, count, () -> world.reduceScatter(Reduction.SUM, all, own));
    row("uneven_" + size, count, () -> world.allToAllUneven(parts));
    row("start_sum_" + size, count / 10, () -> world.startReduce(Reduction.SUM, data, sum).await());
  }

  private void row(String name, long times, Runnable collective) {
    watch.row(
        name,
        world.size(),
        times,
        count -> {
          for (long i = 0; i < count; i++) {
            collective.run();
          }
        });
  }
}
