import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.SymmetricInts;
import io.jshmem.Team;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;

/**
 * Sorts random ints, with a range of values for each PE: jshmem run -n 4 BucketSort.java
 * [KEYS_PER_PE]
 */
public final class BucketSort {
  private BucketSort() {}

  public static void main(String[] args) {
    int count = args.length > 0 ? Integer.parseInt(args[0]) : 1_000_000;
    try (Shmem shmem = Shmem.init()) {
      Team world = shmem.world();
      int pes = shmem.nPes();
      int[] keys = new SplittableRandom(shmem.myPe()).ints(count, 0, Integer.MAX_VALUE).toArray();

      shmem.barrierAll();
      long start = System.nanoTime();
      long[] sizes = sizes(keys, pes);
      int[][] buckets = split(keys, sizes);

      // A scan tells each PE where its keys go in every other's array.
      long[] starts = new long[pes];
      long[] totals = new long[pes];
      world.exclusiveScan(Reduction.SUM, sizes, starts);
      world.reduce(Reduction.SUM, sizes, totals);
      SymmetricInts received = shmem.heap().ints(Arrays.stream(totals).max().orElseThrow());
      for (int pe = 0; pe < pes; pe++) {
        received.at(pe).startPut(starts[pe], buckets[pe], 0, buckets[pe].length);
      }
      shmem.barrierAll();
      int[] sorted = new int[(int) totals[shmem.myPe()]];
      received.local().get(0, sorted, 0, sorted.length);
      Arrays.sort(sorted);
      shmem.barrierAll();
      double seconds = (double) (System.nanoTime() - start) / 1e9;

      int largestBefore =
          world.exclusiveScanInt(Reduction.MAX, Arrays.stream(sorted).max().orElse(0));
      long lost = world.reduce(Reduction.SUM, checksum(keys) - checksum(sorted));
      if (lost != 0 || (sorted.length > 0 && sorted[0] < largestBefore)) {
        throw new AssertionError("keys are lost or out of order");
      }
      shmem.barrierAll();
      if (shmem.myPe() == 0) {
        System.out.printf(Locale.ROOT, "sort ok: %d keys in %.4f s%n", (long) count * pes, seconds);
      }
    }
  }

  // The two loops have methods of their own, which the JIT compiles much sooner than all of main.
  private static long[] sizes(int[] keys, int pes) {
    long[] sizes = new long[pes];
    for (int key : keys) {
      sizes[bucket(key, pes)]++;
    }
    return sizes;
  }

  private static int[][] split(int[] keys, long[] sizes) {
    int[][] buckets = new int[sizes.length][];
    for (int pe = 0; pe < sizes.length; pe++) {
      buckets[pe] = new int[(int) sizes[pe]];
    }
    int[] filled = new int[sizes.length];
    for (int key : keys) {
      int pe = bucket(key, sizes.length);
      buckets[pe][filled[pe]++] = key;
    }
    return buckets;
  }

  private static int bucket(int key, int pes) {
    return (int) (((long) key * pes) >>> 31);
  }

  private static long checksum(int[] keys) {
    return Arrays.stream(keys).asLongStream().map(key -> (key + 1) * (key + 1)).sum();
  }
}
