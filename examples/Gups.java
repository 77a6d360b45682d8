import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.SymmetricLongs;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/**
 * Updates random elements of a table that is spread over the PEs: jshmem run -n 4 Gups.java
 * [UPDATES_PER_PE]
 */
public final class Gups {
  private static final int LENGTH = 1 << 20;

  private Gups() {}

  public static void main(String[] args) {
    long updates = args.length > 0 ? Long.parseLong(args[0]) : 4L * LENGTH;
    try (Shmem shmem = Shmem.init()) {
      SymmetricLongs table = shmem.heap().longs(LENGTH);
      long issued = shmem.world().reduce(Reduction.XOR, update(shmem, table, updates));
      long found = shmem.world().reduce(Reduction.XOR, own(table).reduce(0, (a, b) -> a ^ b));

      // The same updates again undo the first, unless one was lost.
      long start = System.nanoTime();
      update(shmem, table, updates);
      double seconds = (double) (System.nanoTime() - start) / 1e9;
      if (found != issued
          || shmem.world().reduce(Reduction.OR, own(table).reduce(0, (a, b) -> a | b)) != 0) {
        throw new AssertionError("updates were lost");
      }
      if (shmem.myPe() == 0) {
        System.out.printf(
            Locale.ROOT, "gups ok: %d updates in %.4f s%n", updates * shmem.nPes(), seconds);
      }
    }
  }

  /** Returns the exclusive or of all that it has written. */
  private static long update(Shmem shmem, SymmetricLongs table, long updates) {
    SplittableRandom random = new SplittableRandom(shmem.myPe());
    int pes = shmem.nPes();
    long all = 0;
    for (long i = 0; i < updates; i++) {
      long value = random.nextLong();
      table.at((int) (((value >>> 32) * pes) >>> 32)).xor(value & (LENGTH - 1), value);
      all ^= value;
    }
    shmem.barrierAll();
    return all;
  }

  private static LongStream own(SymmetricLongs table) {
    return LongStream.range(0, LENGTH).map(table.local()::get);
  }
}
