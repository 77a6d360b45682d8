package io.jshmem.itests.chaos;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What a PE's process holds. */
record Usage(long heapBytes, long residentBytes, long threads, long descriptors, long mappings) {
  static Usage now() {
    System.gc();
    try {
      return new Usage(
          ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(),
          4096 * Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[1]),
          new File("/proc/self/task").list().length,
          new File("/proc/self/fd").list().length,
          Files.readAllLines(Path.of("/proc/self/maps")).stream()
              .filter(line -> line.contains(".heap") || line.endsWith(".data"))
              .count());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Usage parse(String text) {
    long[] fields = Stream.of(text.split(" ", -1)).mapToLong(Long::parseLong).toArray();
    return new Usage(fields[0], fields[1], fields[2], fields[3], fields[4]);
  }

  String text() {
    return heapBytes + " " + residentBytes + " " + threads + " " + descriptors + " " + mappings;
  }
}
