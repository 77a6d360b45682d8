package io.jshmem.runtime.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.ShmemException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;

/**
 * The C library calls that a store and a job that survives failures need, as the JDK has no flock
 * and cannot map to a given address.
 */
public final class Descriptors {
  /** The result of an attempt to lock a file. */
  public enum Locking {
    DONE,
    BUSY,
    /** The file system has no such locks. */
    UNSUPPORTED
  }

  private static final int EWOULDBLOCK = 11;
  private static final int O_RDWR = 2;
  private static final int O_CLOEXEC = 0x80000;
  private static final int LOCK_EX_NB = 6;
  private static final int LOCK_SH_NB = 5;
  private static final int PROT_READ_WRITE = 3;
  private static final int MAP_SHARED_FIXED = 0x11;

  private static final MethodHandle OPEN = link("open", JAVA_INT, JAVA_LONG, JAVA_INT);
  private static final MethodHandle FLOCK =
      Linux.link(
          "flock",
          FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT),
          Linker.Option.captureCallState("errno"));
  private static final MethodHandle CLOSE = link("close", JAVA_INT, JAVA_INT);
  private static final MethodHandle MMAP =
      link("mmap", JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG);

  private Descriptors() {}

  public static int open(Path path) throws IOException {
    return open(path, O_RDWR | O_CLOEXEC);
  }

  static int openReadOnly(Path path) throws IOException {
    return open(path, O_CLOEXEC);
  }

  private static int open(Path path, int flags) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long descriptor = call(OPEN, arena.allocateFrom(path.toString()).address(), flags);
      if (descriptor < 0) {
        throw new AccessDeniedException(path.toString());
      }
      return (int) descriptor;
    }
  }

  public static Locking tryLock(int descriptor) {
    return flock(descriptor, LOCK_EX_NB);
  }

  /** Returns whether another descriptor has the file's lock. */
  static boolean isLocked(int descriptor) {
    return flock(descriptor, LOCK_SH_NB) != Locking.DONE;
  }

  public static void close(int descriptor) {
    call(CLOSE, descriptor);
  }

  /** Maps a file over some pages of a mapping. Unmapping that mapping then unmaps the file too. */
  static void mapOver(MemorySegment pages, Path path) throws IOException {
    int descriptor = open(path);
    long start = pages.address();
    long address =
        call(MMAP, start, pages.byteSize(), PROT_READ_WRITE, MAP_SHARED_FIXED, descriptor, 0L);
    close(descriptor);
    if (address != start) {
      throw new IOException(path + " cannot be mapped");
    }
  }

  private static Locking flock(int descriptor, int operation) {
    try (Arena arena = Arena.ofConfined()) {
      StructLayout layout = Linker.Option.captureStateLayout();
      MemorySegment state = arena.allocate(layout);
      if (call(FLOCK, state, descriptor, operation) == 0) {
        return Locking.DONE;
      }
      long errno = layout.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
      return state.get(JAVA_INT, errno) == EWOULDBLOCK ? Locking.BUSY : Locking.UNSUPPORTED;
    }
  }

  public static MethodHandle link(String name, ValueLayout result, ValueLayout... arguments) {
    return Linux.link(name, FunctionDescriptor.of(result, arguments));
  }

  public static long call(MethodHandle function, Object... arguments) {
    try {
      return ((Number) function.invokeWithArguments(arguments)).longValue();
    } catch (Throwable e) {
      throw new ShmemException("the C library could not be called", e);
    }
  }
}
