package io.jshmem.launcher.bench;

import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.Team;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The rows of collectives that move a mebibyte from or to each PE. */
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
    row("sum_1m", () -> world.reduce(Reduction.SUM, ValueLayout.JAVA_DOUBLE, source, into));
    row("broadcast_1m", () -> world.broadcast(0, into, into));
    row("all_to_all_1m", () -> world.allToAll(source.asSlice(0, even), into.asSlice(0, even)));
  }

  private void row(String name, Runnable collective) {
    watch.row(
        name,
        world.size(),
        200,
        count -> {
          for (long i = 0; i < count; i++) {
            collective.run();
          }
        });
  }
}
