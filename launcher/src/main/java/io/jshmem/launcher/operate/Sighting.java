package io.jshmem.launcher.operate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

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

/**
 * A PE that runs on this host as this user, and the file through which its {@link AdminMailbox} is
 * reached.
 */
record Sighting(long pid, Path heap, AdminMailbox.JobIdentity identity) {
  private static final Pattern HEAP =
      Pattern.compile("/jshmem-\\d+-\\p{XDigit}+\\.heap( \\(deleted\\))?$");

  private static final Duration LONGEST_TOP = Duration.ofSeconds(15);

  /** Returns them all. The processes of other users are passed over, even by root. */
  static List<Sighting> all() {
    Optional<String> user = ProcessHandle.current().info().user();
    return ProcessHandle.allProcesses()
        .filter(process -> process.info().user().equals(user))
        .flatMap(process -> in(process.pid()))
        .toList();
  }

  /** Returns whether the PE is still in its job. */
  boolean isThere() {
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
   * Returns the PE's answer, or nothing if it has gone first. A {@code top} is also given up if the
   * PE is paused; the others are not, since they would still take effect.
   */
  Optional<AdminMailbox.Response> ask(List<String> words) throws IOException {
    AdminMailbox.Kind command =
        AdminMailbox.Kind.valueOf(words.getFirst().toUpperCase(Locale.ROOT));
    long start = System.nanoTime();
    BooleanSupplier isWorthWaiting =
        () ->
            Files.exists(heap)
                && (command != AdminMailbox.Kind.TOP
                    || (!isStopped() && System.nanoTime() - start < LONGEST_TOP.toNanos()));
    try (FileChannel file =
            FileChannel.open(heap, StandardOpenOption.READ, StandardOpenOption.WRITE);
        Arena arena = Arena.ofConfined()) {
      // The process may have closed the file since, and given its number to another.
      if (!identityOf(file).equals(Optional.of(identity))) {
        return Optional.empty();
      }
      AdminMailbox mailbox =
          new AdminMailbox(
              file.map(FileChannel.MapMode.READ_WRITE, 0, AdminMailbox.BYTES, arena), command);
      // A command that was killed has no heap open, and nor has the next process with its number.
      while (!mailbox.tryLock(owner -> in(owner).findAny().isPresent())) {
        if (!isWorthWaiting.getAsBoolean()) {
          return Optional.empty();
        }
        LockSupport.parkNanos(10_000_000);
      }
      try {
        return mailbox.call(words, isWorthWaiting);
      } finally {
        mailbox.unlock();
      }
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  private static Stream<Sighting> in(long pid) {
    File[] descriptors = new File("/proc/" + pid + "/fd").listFiles();
    return Stream.ofNullable(descriptors)
        .flatMap(Arrays::stream)
        .flatMap(descriptor -> at(pid, descriptor.toPath()).stream());
  }

  private static Optional<Sighting> at(long pid, Path descriptor) {
    try {
      if (!HEAP.matcher(Files.readSymbolicLink(descriptor).toString()).find()) {
        return Optional.empty();
      }
      try (FileChannel file = FileChannel.open(descriptor)) {
        return identityOf(file).map(identity -> new Sighting(pid, descriptor, identity));
      }
    } catch (IOException closedMeanwhile) {
      return Optional.empty();
    }
  }

  /** From a copy, as touching a mapping of a page that is not there yet could crash. */
  private static Optional<AdminMailbox.JobIdentity> identityOf(FileChannel file)
      throws IOException {
    MemorySegment copy = Arena.ofAuto().allocate(AdminMailbox.BYTES, Long.BYTES);
    file.read(copy.asByteBuffer(), 0);
    return AdminMailbox.identity(copy);
  }
}
