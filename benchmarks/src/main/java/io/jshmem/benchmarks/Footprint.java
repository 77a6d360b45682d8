package io.jshmem.benchmarks;

import io.jshmem.Shmem;
import io.jshmem.SymmetricLongs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;

/** Adds to a word of every PE, and prints PE 0's resident memory and its shared part, in KiB. */
public final class Footprint {
  private Footprint() {}

  public static void main(String[] args) throws IOException {
    try (Shmem shmem = Shmem.init()) {
      SymmetricLongs word = shmem.heap().longs(1);
      for (int pe = 0; pe < shmem.nPes(); pe++) {
        word.at(pe).add(0, 1);
      }
      shmem.barrierAll();
      if (shmem.myPe() == 0) {
        System.out.println(
            Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.matches("(VmRSS|RssShmem):.*"))
                .map(line -> line.replaceAll("\\D", ""))
                .collect(Collectors.joining(" ")));
      }
    }
  }
}
