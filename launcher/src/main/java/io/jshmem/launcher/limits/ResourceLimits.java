package io.jshmem.launcher.limits;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The limits that the kernel puts on this process and its children. Empty stands for none. */
public final class ResourceLimits {
  /** About how many files a failed start-up closes before its error is reported. */
  private static final int FEW_FILES = 16;

  private final Path root;

  public ResourceLimits() {
    this(Path.of("/"));
  }

  /** Takes the folder that holds {@code proc} and {@code sys}. */
  public ResourceLimits(Path root) {
    this.root = root;
  }

  /** Returns a soft limit by its name in /proc/self/limits, such as "open files". */
  public Optional<Long> rlimit(String name) {
    return numberAfter("Max " + name, root.resolve("proc/self/limits"));
  }

  /** Returns whether this process could open only a few more files. */
  boolean isShortOfFiles() {
    String[] open = root.resolve("proc/self/fd").toFile().list();
    // Neither can be read when none is left.
    return open == null
        ? Files.isDirectory(root.resolve("proc/self/fd"))
        : rlimit("open files").filter(most -> most - open.length < FEW_FILES).isPresent();
  }

  Optional<Long> cgroupTasks() {
    return cgroupNumbers("pids", "", "pids.max").min(Long::compare);
  }

  Optional<Long> cgroupMemory() {
    return cgroupNumbers("memory", "", "memory.max", "memory.limit_in_bytes").min(Long::compare);
  }

  boolean cgroupHasKilled() {
    return cgroupNumbers("memory", "oom_kill ", "memory.events", "memory.oom_control")
        .anyMatch(kills -> kills > 0);
  }

  /** Looks in this process's cgroup and all above it, in either version of cgroups. */
  private Stream<Long> cgroupNumbers(String controller, String key, String... names) {
    List<Path> files = new ArrayList<>();
    for (String line : lines(root.resolve("proc/self/cgroup"))) {
      String[] fields = line.split(":", 3);
      if (fields[1].isEmpty() || fields[1].equals(controller)) {
        Path top = root.resolve("sys/fs/cgroup").resolve(fields[1]);
        for (Path group = Path.of(top + fields[2]);
            group != null && group.startsWith(top);
            group = group.getParent()) {
          Stream.of(names).map(group::resolve).forEach(files::add);
        }
      }
    }
    return files.stream().flatMap(file -> numberAfter(key, file).stream());
  }

  private static Optional<Long> numberAfter(String key, Path file) {
    return lines(file).stream()
        .filter(line -> line.startsWith(key))
        .map(line -> line.substring(key.length()).strip().split(" ", 2)[0])
        // Version 1 of cgroups writes "no limit" as a number of 19 digits.
        .filter(word -> word.matches("\\d{1,18}"))
        .map(Long::valueOf)
        .findFirst();
  }

  private static List<String> lines(Path file) {
    try {
      return Files.readAllLines(file);
    } catch (IOException e) {
      return List.of(); // This kernel or this cgroup has no such file.
    }
  }
}
