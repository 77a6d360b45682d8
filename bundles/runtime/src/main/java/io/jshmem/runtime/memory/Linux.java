package io.jshmem.runtime.memory;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.ShmemException;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;

/**
 * The few system calls that the JDK does not offer. They are linked on first use, which takes tens
 * of milliseconds.
 */
@SuppressWarnings("restricted")
public final class Linux {
  private static final long FUTEX_WAIT = 0;
  private static final long FUTEX_WAKE = 1;
  private static final long MADV_REMOVE = 9;

  private record Numbers(long futex, long madvise) {}

  private static final Optional<Numbers> NUMBERS =
      switch (System.getProperty("os.name") + " " + System.getProperty("os.arch")) {
        case "Linux amd64" -> Optional.of(new Numbers(202, 28));
        case "Linux aarch64", "Linux riscv64" -> Optional.of(new Numbers(98, 233));
        default -> Optional.empty();
      };

  private static final class Linked {
    static final MethodHandle SYSCALL =
        link(
            "syscall",
            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
            Linker.Option.firstVariadicArg(1));
  }

  private Linux() {}

  static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), type, options);
  }

  public static boolean isAvailable() {
    return NUMBERS.isPresent();
  }

  /** Returns a number that identifies this host until it reboots. */
  public static long boot() throws IOException {
    return UUID.fromString(Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip())
        .getLeastSignificantBits();
  }

  /**
   * Sleeps while the int at an address has this value, until woken or for the time in a timespec.
   */
  public static void futexWait(long address, int expected, MemorySegment timespec) {
    call(NUMBERS.orElseThrow().futex(), address, FUTEX_WAIT, expected, timespec.address());
  }

  /** Wakes the threads that sleep on the int at an address, in any process that maps it. */
  public static void futexWake(long address) {
    call(NUMBERS.orElseThrow().futex(), address, FUTEX_WAKE, Integer.MAX_VALUE, 0);
  }

  /** Frees the storage of mapped pages, where the system and the file system can. */
  static void removePages(MemorySegment pages) {
    NUMBERS.ifPresent(
        numbers -> call(numbers.madvise(), pages.address(), pages.byteSize(), MADV_REMOVE, 0));
  }

  /** Ignores the result: every caller does the same after a timeout, a signal or an error. */
  private static void call(long number, long first, long second, long third, long fourth) {
    try {
      long _ = (long) Linked.SYSCALL.invokeExact(number, first, second, third, fourth);
    } catch (Throwable e) {
      throw new ShmemException("the system call " + number + " could not be made", e);
    }
  }
}
