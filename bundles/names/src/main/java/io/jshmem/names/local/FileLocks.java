package io.jshmem.names.local;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.jshmem.runtime.memory.Descriptors;
import io.jshmem.runtime.memory.Linux;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Locks a file exclusively, until the holder's process ends at the latest. It uses flock, because a
 * FileLock is released when any thread of the process closes the file, as peers in the same JVM do.
 *
 * <p>On a file system without flock, each contender creates a file that names its process, and then
 * checks for those of others. If two do so at once, at least one sees the other and gives way.
 */
final class FileLocks {
  private static final String OWNER = ".owner-";

  /** In /proc/PID/stat, counted from the field after the command's name. */
  private static final int START_TIME_FIELD = 19;

  private FileLocks() {}

  /** Returns a handle that releases the lock, or nothing if the file is locked already. */
  static Optional<Closeable> tryLock(Path path) throws IOException {
    int descriptor = Descriptors.open(path);
    Descriptors.Locking outcome = Descriptors.tryLock(descriptor);
    if (outcome == Descriptors.Locking.DONE) {
      return Optional.of(() -> Descriptors.close(descriptor));
    }
    Descriptors.close(descriptor);
    return outcome == Descriptors.Locking.BUSY ? Optional.empty() : tryOwn(path);
  }

  static Optional<Closeable> tryOwn(Path path) throws IOException {
    String pid = Long.toString(ProcessHandle.current().pid());
    String prefix = path.getFileName() + OWNER;
    Path own =
        Files.createFile(
            path.resolveSibling(
                prefix
                    + String.join(
                        "-",
                        hostId(),
                        Long.toHexString(Linux.boot()),
                        pid,
                        startTime(pid).orElseThrow(),
                        Integer.toHexString(ThreadLocalRandom.current().nextInt()))));
    boolean isAlone = false;
    try (DirectoryStream<Path> owners =
        Files.newDirectoryStream(
            own.resolveSibling("."), file -> file.getFileName().toString().startsWith(prefix))) {
      for (Path other : owners) {
        if (!other.getFileName().equals(own.getFileName())) {
          if (isRunning(other, other.getFileName().toString().substring(prefix.length()))) {
            return Optional.empty();
          }
          Files.deleteIfExists(other);
        }
      }
      isAlone = true;
      return Optional.of(() -> Files.deleteIfExists(own));
    } finally {
      if (!isAlone) {
        Files.deleteIfExists(own);
      }
    }
  }

  private static boolean isRunning(Path file, String owner) throws IOException {
    String[] fields = owner.split("-", -1);
    if (fields.length != 5 || !fields[0].equals(hostId())) {
      throw new IOException(
          "its file system has no flock, and another host or container may be using it; if none is,"
              + " delete "
              + file.normalize());
    }
    return fields[1].equals(Long.toHexString(Linux.boot()))
        && startTime(fields[2]).equals(Optional.of(fields[3]));
  }

  /** Returns an id that is the same for processes that can see each other, also after a reboot. */
  private static String hostId() throws IOException {
    String host = Files.readString(Path.of("/proc/sys/kernel/hostname"), ISO_8859_1);
    return Integer.toHexString(
        (host + Files.readSymbolicLink(Path.of("/proc/self/ns/pid"))).hashCode());
  }

  /**
   * Returns a running process's start time, which distinguishes it from a later one with the same
   * pid.
   */
  private static Optional<String> startTime(String pid) throws IOException {
    try {
      String stat = Files.readString(Path.of("/proc", pid, "stat"), ISO_8859_1);
      String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
      return Optional.of(fields[START_TIME_FIELD]).filter(_ -> !fields[0].equals("Z"));
    } catch (NoSuchFileException ended) {
      return Optional.empty();
    }
  }
}
