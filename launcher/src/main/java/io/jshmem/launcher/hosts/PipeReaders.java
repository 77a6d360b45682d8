package io.jshmem.launcher.hosts;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds, through /proc, the threads that wait at a PE's standard input without using {@code
 * System.in}: the PE's children, and code that reads the descriptor or /dev/stdin.
 */
final class PipeReaders {
  private static final int ANY_AMOUNT = Integer.MAX_VALUE;

  /** The kernel's functions in which a thread waits for descriptors that /proc does not show. */
  private static final Pattern POLLING = Pattern.compile("poll|select|pipe_(read|wait)");

  /** The number of read(2), which differs between processors. Reading this file reveals it. */
  private final Optional<String> readCall =
      text(Path.of("/proc/thread-self/syscall")).map(call -> call.split(" ", 2)[0]);

  private final ProcessHandle pe;
  private final Optional<Path> pipe;

  PipeReaders(ProcessHandle pe) {
    this.pe = pe;
    this.pipe = target(pe, 0);
  }

  /** Returns how many bytes a waiting thread wants, if there is one. */
  OptionalInt wanted() {
    return Stream.concat(Stream.of(pe), pe.descendants())
        .flatMap(process -> threads(process).map(thread -> wantedBy(process, thread.toPath())))
        .flatMapToInt(OptionalInt::stream)
        .findFirst();
  }

  private OptionalInt wantedBy(ProcessHandle process, Path thread) {
    Optional<String> call = text(thread.resolve("syscall"));
    String[] words = call.orElse("").split(" ", -1);
    if (words.length > 3 && readCall.equals(Optional.of(words[0]))) {
      return isPipe(process, hex(words[1]))
          ? OptionalInt.of(Math.clamp(hex(words[3]), 1, ANY_AMOUNT))
          : OptionalInt.empty();
    }
    // A child that polls may be waiting for the pipe. Reading too much is better than a hang.
    boolean mayWait =
        !process.equals(pe)
            && isPipe(process, 0)
            && (call.isEmpty()
                ? Files.exists(thread)
                : text(thread.resolve("wchan")).filter(POLLING.asPredicate()).isPresent());
    return mayWait ? OptionalInt.of(ANY_AMOUNT) : OptionalInt.empty();
  }

  private boolean isPipe(ProcessHandle process, long descriptor) {
    return pipe.isPresent() && pipe.equals(target(process, descriptor));
  }

  private static long hex(String word) {
    return Long.parseUnsignedLong(word.replaceFirst("^0x", ""), 16);
  }

  private static Stream<File> threads(ProcessHandle process) {
    return Stream.ofNullable(new File("/proc/" + process.pid() + "/task").listFiles())
        .flatMap(Arrays::stream);
  }

  private static Optional<Path> target(ProcessHandle process, long descriptor) {
    try {
      return Optional.of(
          Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/fd/" + descriptor)));
    } catch (IOException e) {
      return Optional.empty(); // Closed meanwhile.
    }
  }

  private static Optional<String> text(Path file) {
    try {
      return Optional.of(Files.readString(file));
    } catch (IOException e) {
      return Optional.empty(); // The thread has ended, or the kernel does not tell.
    }
  }
}
