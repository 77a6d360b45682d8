package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.ShmemException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.LongConsumer;

/** The few functions of the C library that UCX needs around it. */
final class UcxLibc {
  private static final MemorySegment SETENV = find("setenv");
  private static final MemorySegment GETRLIMIT = find("getrlimit");
  private static final MemorySegment POLL = find("poll");
  private static final MemorySegment FMEMOPEN = find("fmemopen");
  private static final MemorySegment FCLOSE = find("fclose");

  /**
   * A callback that makes the long at its first argument non-zero: time(2). Unlike an upcall it
   * attaches no thread of UCX to the JVM, and holds on to no class of this bundle.
   */
  static final long RAISE_FLAG = find("time").address();

  private static final int RLIMIT_MEMLOCK = 8;
  private static final int POLLIN = 1;
  private static final int PRINTED_BYTES = 64 * 1024;

  private UcxLibc() {}

  static void setenv(String name, String value, boolean overwrite) {
    try (Arena arena = Arena.ofConfined()) {
      long text = arena.allocateFrom(value).address();
      if ((int) Native.call(SETENV, arena.allocateFrom(name).address(), text, overwrite ? 1 : 0)
          != 0) {
        throw new ShmemException("no memory is left to set " + name + " for UCX");
      }
    }
  }

  /** Returns how many bytes this process may pin, or a negative number for no limit. */
  static long lockedMemoryLimit() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment limits = arena.allocate(JAVA_LONG, 2);
      Native.call(GETRLIMIT, RLIMIT_MEMLOCK, limits.address());
      return limits.get(JAVA_LONG, 0);
    }
  }

  /** Returns a {@code struct pollfd} that waits for a descriptor to be readable. */
  static MemorySegment pollfd(Arena arena, int descriptor) {
    MemorySegment pollfd = arena.allocate(JAVA_LONG);
    pollfd.set(JAVA_INT, 0, descriptor);
    pollfd.set(ValueLayout.JAVA_SHORT, 4, (short) POLLIN);
    return pollfd;
  }

  /** Sleeps until the descriptor is ready, a signal comes, or the time is over. */
  static void poll(MemorySegment pollfd, int millis) {
    Native.call(POLL, pollfd.address(), 1, millis);
  }

  /** Returns the start of what a function prints to the {@code FILE *} that it is given. */
  static String printed(LongConsumer printer) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment text = arena.allocate(PRINTED_BYTES + 1);
      long stream =
          Native.call(FMEMOPEN, text.address(), PRINTED_BYTES, arena.allocateFrom("w").address());
      if (stream != 0) {
        printer.accept(stream);
        Native.call(FCLOSE, stream);
      }
      return text.getString(0);
    }
  }

  private static MemorySegment find(String name) {
    return Linker.nativeLinker().defaultLookup().findOrThrow(name);
  }
}
