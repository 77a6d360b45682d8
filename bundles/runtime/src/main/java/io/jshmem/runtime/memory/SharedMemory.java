package io.jshmem.runtime.memory;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Counts the PEs that share this PE's /dev/shm, before any of them has a heap there. */
public final class SharedMemory {
  static final Path FOLDER = Path.of("/dev/shm");

  private static final String KEY = "shared memory";

  private SharedMemory() {}

  /** Names the running kernel and the mount, as containers of one host may each have their own. */
  public static Map<String, String> info() {
    try {
      return Map.of(KEY, Linux.boot() + " " + Files.getAttribute(FOLDER, "unix:dev"));
    } catch (IOException e) {
      // PEs that cannot tell all count each other, which overestimates the space needed.
      return Map.of(KEY, "unknown");
    }
  }

  /** Returns how many PEs share /dev/shm with a PE, itself included, given every PE's peer info. */
  public static int users(List<Map<String, String>> infos, int pe) {
    return (int) infos.stream().filter(infos.get(pe)::equals).count();
  }
}
