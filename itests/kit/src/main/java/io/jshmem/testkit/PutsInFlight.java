package io.jshmem.testkit;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Predicate;

/** The writes that have been issued and have not landed. Thread-safe. */
final class PutsInFlight {
  /** An ordered put lands only after all earlier ones between the same PEs. */
  private record Put(int from, int to, boolean ordered, Runnable effect) {}

  private final SplittableRandom random;
  private final double idleShare;
  private final List<Put> puts = new ArrayList<>();

  PutsInFlight(long seed) {
    random = new SplittableRandom(seed);
    // With every third seed, puts outlast many steps of the PEs.
    idleShare = seed % 3 == 2 ? 0.9 : 0;
  }

  synchronized void add(int from, int to, boolean ordered, Runnable effect) {
    puts.add(new Put(from, to, ordered, effect));
  }

  /** Lands a random choice of those that may land, and returns whether any were in flight. */
  synchronized boolean landSome() {
    if (puts.isEmpty()) {
      return false;
    }
    if (random.nextDouble() < idleShare) {
      return true;
    }
    // Sometimes most are held back, and sometimes nearly none.
    double share = 0.75 / (1 << random.nextInt(10));
    Set<List<Integer>> behind = new HashSet<>();
    landIf(
        put -> {
          List<Integer> pair = List.of(put.from, put.to);
          boolean stays = (put.ordered && behind.contains(pair)) || random.nextDouble() < share;
          if (stays) {
            behind.add(pair);
          }
          return !stays;
        });
    return true;
  }

  synchronized void land(int from, int to) {
    landIf(put -> put.from == from && put.to == to);
  }

  synchronized void landAll() {
    landIf(_ -> true);
  }

  synchronized void discardFrom(int pe) {
    puts.removeIf(put -> put.from == pe);
  }

  private void landIf(Predicate<Put> lands) {
    List<Put> all = List.copyOf(puts);
    puts.clear();
    for (Put put : all) {
      if (lands.test(put)) {
        put.effect.run();
      } else {
        puts.add(put);
      }
    }
  }
}
