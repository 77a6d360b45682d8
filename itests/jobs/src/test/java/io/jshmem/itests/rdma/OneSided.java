package io.jshmem.itests.rdma;

import io.jshmem.Shmem;
import io.jshmem.SymmetricLongs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A program that reads the counters of the software RoCE device around its puts and gets. */
public final class OneSided {
  private static final Path COUNTERS = Path.of("/sys/class/infiniband/rxe0/ports/1/hw_counters");
  private static final int ROUNDS = 200;

  private OneSided() {}

  /**
   * Prints its transport, the packets that arrived, and how many of them were two-sided. Then it
   * runs the program that its argument names, in the same job, as each start is slow in the guest.
   */
  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    try (Shmem shmem = Shmem.init()) {
      SymmetricLongs data = shmem.heap().longs(64);
      shmem.barrierAll();
      if (shmem.myPe() == 0) {
        long packets = counter("rcvd_pkts");
        long receives = counter("rdma_recvs");
        for (int round = 1; round <= ROUNDS; round++) {
          data.at(1).put(0, round);
          data.at(1).put(1, new long[63], 0, 63);
          shmem.quiet();
          if (data.at(1).get(0) != round) {
            throw new AssertionError("the put of round " + round + " was lost");
          }
        }
        System.out.println(
            "over "
                + shmem.components().transportTo(1)
                + " operations "
                + 3 * ROUNDS
                + " packets "
                + (counter("rcvd_pkts") - packets)
                + " receives "
                + (counter("rdma_recvs") - receives));
      }
      shmem.barrierAll();
      Class.forName(args[0]).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
    }
  }

  private static long counter(String name) throws IOException {
    return Long.parseLong(Files.readString(COUNTERS.resolve(name)).strip());
  }
}
