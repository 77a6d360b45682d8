package io.jshmem.benchmarks;

import static java.util.Objects.requireNonNull;

import io.jshmem.Codec;
import io.jshmem.Shmem;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/** Fills a replicated map with so many entries of 100 bytes on PE 0, and reads them on PE 1. */
public final class LargeMap {
  private LargeMap() {}

  public static void main(String[] args) throws IOException {
    long entries = Long.parseLong(args[0]);
    try (Shmem shmem = Shmem.init()) {
      Map<Long, byte[]> map = shmem.replicated().map("large", Codec.LONG, Codec.BYTES);
      for (int turn = 0; turn < 2; turn++) {
        if (turn == shmem.myPe()) {
          long start = System.nanoTime();
          for (long key = 0; key < entries; key++) {
            if (turn == 0) {
              map.put(key, ByteBuffer.allocate(100).putLong(key).array());
            } else if (ByteBuffer.wrap(requireNonNull(map.get(key))).getLong() != key) {
              throw new IllegalStateException("the value of " + key + " is wrong");
            }
          }
          System.out.printf(
              Locale.ROOT,
              "%d %s in %.1f s%n",
              entries,
              turn == 0 ? "puts" : "gets",
              (double) (System.nanoTime() - start) / 1e9);
        }
        shmem.barrierAll();
      }
      for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
        if (line.startsWith("VmHWM")) {
          System.out.println("PE " + shmem.myPe() + " " + line);
        }
      }
    }
  }
}
