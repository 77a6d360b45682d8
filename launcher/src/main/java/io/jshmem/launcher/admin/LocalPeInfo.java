package io.jshmem.launcher.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import io.jshmem.internal.AdminMailbox;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A PE that this user runs on this host, and the heap file that holds its {@link AdminMailbox}. */
record LocalPeInfo(long pid, Path heap, AdminMailbox.JobIdentity identity) {
  private static final Pattern HEAP =
      Pattern.compile("/jshmem-\\d+-\\p{XDigit}+\\.heap( \\(deleted\\))?$");

  private static final Duration TOP_TIMEOUT = Duration.ofSeconds(15);

  /** Returns every such PE. Other users' processes are skipped, even for root. */
  static List<LocalPeInfo> all() {
    Optional<String> user = ProcessHandle.current().info().user();
    return ProcessHandle.allProcesses()
        .filter(process -> process.info().user().equals(user))
        .flatMap(process -> in(process.pid()))
        .toList();
  }

  /** Returns whether the PE is still in its job. */
  boolean isRunning() {
    return at(pid, heap).equals(Optional.of(this));
  }

  /** Returns whether a signal or a debugger has stopped the process. */
  boolean isStopped() {
    try {
      String status = Files.readString(Path.of("/proc/" + pid + "/stat"), ISO_8859_1);
      // The state follows the command's name, which may hold anything.
      return "Tt".indexOf(status.charAt(status.lastIndexOf(')') + 2)) >= 0;
    } catch (IOException gone) {
      return false;
    }
  }

  /**
   * Returns the PE's response, or nothing if it ends first. A {@code top} also gives up on a paused
   * PE. The other commands keep waiting, since they would still take effect later.
   */
  Optional<AdminMailbox.Response> call(List<String> words) throws IOException {
    AdminMailbox.Kind kind = AdminMailbox.Kind.valueOf(words.getFirst().toUpperCase(Locale.ROOT));
    long start = System.nanoTime();
    BooleanSupplier keepWaiting =
        () ->
            Files.exists(heap)
                && (kind != AdminMailbox.Kind.TOP
                    || (!isStopped() && System.nanoTime() - start < TOP_TIMEOUT.toNanos()));
    try (FileChannel file =
            FileChannel.open(heap, StandardOpenOption.READ, StandardOpenOption.WRITE);
        Arena arena = Arena.ofConfined()) {
      // The process may have closed the file since, and given its number to another.
      if (!identityOf(file).equals(Optional.of(identity))) {
        return Optional.empty();
      }
      AdminMailbox mailbox =
          new AdminMailbox(
              file.map(FileChannel.MapMode.READ_WRITE, 0, AdminMailbox.BYTES, arena), kind);
      // A live owner has a heap open. A process that merely reuses a dead owner's id does not.
      while (!mailbox.tryLock(owner -> in(owner).findAny().isPresent())) {
        if (!keepWaiting.getAsBoolean()) {
          return Optional.empty();
        }
        LockSupport.parkNanos(10_000_000);
      }
      try {
        return mailbox.call(words, keepWaiting);
      } finally {
        mailbox.unlock();
      }
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  private static Stream<LocalPeInfo> in(long pid) {
    File[] descriptors = new File("/proc/" + pid + "/fd").listFiles();
    return Stream.ofNullable(descriptors)
        .flatMap(Arrays::stream)
        .flatMap(descriptor -> at(pid, descriptor.toPath()).stream());
  }

  private static Optional<LocalPeInfo> at(long pid, Path descriptor) {
    try {
      // A PE also keeps its peers' heaps open, dead ones' too, but only for reading.
      if (!HEAP.matcher(Files.readSymbolicLink(descriptor).toString()).find()
          || !Files.getPosixFilePermissions(descriptor, NOFOLLOW_LINKS).contains(OWNER_WRITE)) {
        return Optional.empty();
      }
      try (FileChannel file = FileChannel.open(descriptor)) {
        return identityOf(file).map(identity -> new LocalPeInfo(pid, descriptor, identity));
      }
    } catch (IOException closedMeanwhile) {
      return Optional.empty();
    }
  }

  /** Reads a copy, because touching a mapped page that does not exist yet could crash the JVM. */
  private static Optional<AdminMailbox.JobIdentity> identityOf(FileChannel file)
      throws IOException {
    MemorySegment copy = Arena.ofAuto().allocate(AdminMailbox.BYTES, Long.BYTES);
    file.read(copy.asByteBuffer(), 0);
    return AdminMailbox.identity(copy);
  }
}
