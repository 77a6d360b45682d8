package io.jshmem.runtime.memory;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Finds out how many PEs draw on this PE's /dev/shm, before any of them has a heap there. */
public final class SharedMemory {
  static final Path FOLDER = Path.of("/dev/shm");

  private static final String KEY = "shared memory";

  private SharedMemory() {}

  /** Names the running kernel and the mount, as containers of one host may each have their own. */
  public static Map<String, String> info() {
    try {
      return Map.of(KEY, Linux.boot() + " " + Files.getAttribute(FOLDER, "unix:dev"));
    } catch (IOException e) {
      // All who cannot tell count each other, which errs on the side of room.
      return Map.of(KEY, "unknown");
    }
  }

  /** Returns how many PEs have the same as this one, itself included, given all their infos. */
  public static int users(List<Map<String, String>> infos, int pe) {
    return (int) infos.stream().filter(infos.get(pe)::equals).count();
  }
}
