package io.jshmem.itests.programs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.PeerFailedException;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** For a job across hosts that is too large for all its PEs to talk to each other. */
public final class LargeJob {
  private LargeJob() {}

  /** Prints how many connections PE 0's host has opened for a long barrier, and for the close. */
  public static void main(String[] args) throws IOException, InterruptedException {
    int me;
    long before;
    try (Shmem shmem = Shmem.init()) {
      me = shmem.myPe();
      int last = shmem.nPes() - 1;
      if (me == last) {
        shmem.components().set("spml.tcp.timeout", "29s");
      }
      assertThat(shmem.world().reduce(Reduction.SUM, 1L)).isEqualTo(shmem.nPes());
      before = connectionsOpened();
      Thread.sleep(Duration.ofMillis(me == last ? 500 : 0));
      shmem.barrierAll();
      if (me == 1) {
        assertThatThrownBy(() -> shmem.messages().receive(last, 0, MemorySegment.NULL))
            .isInstanceOf(PeerFailedException.class)
            .hasMessageContaining("PE " + last + " has left the job");
      }
    }
    if (me == 0) {
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        if (thread.getName().startsWith("jshmem-linger")) {
          thread.join();
        }
      }
      System.out.println(connectionsOpened() - before);
    }
  }

  private static long connectionsOpened() throws IOException {
    List<List<String>> table =
        Files.readAllLines(Path.of("/proc/net/snmp")).stream()
            .filter(line -> line.startsWith("Tcp:"))
            .map(line -> List.of(line.split(" ", -1)))
            .toList();
    return Long.parseLong(table.get(1).get(table.get(0).indexOf("ActiveOpens")));
  }
}
