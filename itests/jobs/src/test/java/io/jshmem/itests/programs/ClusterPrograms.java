package io.jshmem.itests.programs;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.SymmetricLongs;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Programs for jobs that other launchers start, or that span hosts; the argument picks one. */
public final class ClusterPrograms {
  private static final int ADDS = 2000;

  private ClusterPrograms() {}

  public static void main(String[] args) throws IOException {
    try (Shmem shmem = Shmem.init()) {
      switch (args[0]) {
        case "add" -> add(shmem);
        case "echo" -> echo(shmem, args);
        case "greeting" -> greeting(shmem, args[1], Integer.parseInt(args[2]));
        case "mark" -> mark(shmem, Long.parseLong(args[1]));
        default -> throw new IllegalArgumentException(args[0]);
      }
      assertThat(hasHazelcastOpen())
          .as("Hazelcast's jar is open")
          .isEqualTo(shmem.components().selected("bootstrap").equals("hazelcast"));
    }
  }

  /** All add to one word, each by whatever reaches it. */
  private static void add(Shmem shmem) throws IOException {
    SymmetricLongs word = shmem.heap().longs(1);
    long tickets = 0;
    for (int add = 0; add < ADDS; add++) {
      tickets += word.at(0).fetchAdd(0, 1);
    }
    long total = (long) ADDS * shmem.nPes();
    assertThat(shmem.world().reduce(Reduction.SUM, tickets)).isEqualTo(total * (total - 1) / 2);
    assertThat(word.at(0).atomicFetch(0)).isEqualTo(total);

    assertThat(Thread.getAllStackTraces().keySet())
        .as("Hazelcast has stopped")
        .noneMatch(thread -> thread.getName().contains("partition-operation"));
    String secret = System.getenv("JSHMEM_JOB_SECRET");
    assertThat(secret).hasSizeGreaterThanOrEqualTo(32);
    assertThat(ProcessHandle.allProcesses())
        .noneMatch(process -> process.info().commandLine().orElse("").contains(secret));
    System.out.println(
        shmem.myPe()
            + " on "
            + InetAddress.getLocalHost().getHostName()
            + " "
            + IntStream.range(0, shmem.nPes()).mapToObj(shmem.components()::transportTo).toList());
    shmem.barrierAll();
  }

  private static void echo(Shmem shmem, String[] args) throws IOException {
    System.out.println(
        Arrays.toString(args)
            + " "
            + System.getProperty("probe")
            + " "
            + Path.of("").toAbsolutePath().getFileName()
            + " "
            + shmem.heap().size()
            + " "
            + System.in.readAllBytes().length);
  }

  /** Shows whether the last PE's port greets another host in the clear. */
  private static void greeting(Shmem shmem, String host, int port) throws IOException {
    if (shmem.myPe() == 0) {
      try (Socket socket = new Socket(host, port)) {
        // TLS says nothing before its client has, and then hangs up.
        socket.getOutputStream().write(new byte[8]);
        byte[] first = socket.getInputStream().readNBytes(8);
        System.out.println(new String(first, US_ASCII).equals("jshmtcp1") ? "clear" : "encrypted");
      }
    }
    shmem.barrierAll();
  }

  /** Shows whose PEs this job is made of. */
  private static void mark(Shmem shmem, long mark) {
    System.out.println(
        shmem.myPe() + " of " + shmem.nPes() + ": " + shmem.world().reduce(Reduction.SUM, mark));
  }

  private static boolean hasHazelcastOpen() throws IOException {
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      if (descriptor.getCanonicalPath().endsWith("/hazelcast.jar")) {
        return true;
      }
    }
    return false;
  }
}
