package io.jshmem.spml.rdma;

import static io.jshmem.spml.rdma.CFunction.INT;
import static io.jshmem.spml.rdma.CFunction.POINTER;
import static io.jshmem.spml.rdma.CFunction.SIZE;
import static io.jshmem.spml.rdma.CFunction.UINT64;
import static io.jshmem.spml.rdma.CFunction.unchecked;
import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.jshmem.ShmemException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.foreign.SymbolLookup;
import java.util.function.LongConsumer;

/** The functions of the C library that are needed to use UCX. */
final class UcxLibc {
  private static final SymbolLookup LIBRARY = Linker.nativeLinker().defaultLookup();

  /**
   * The address of time(2), which serves as a callback that makes the long at its first argument
   * non-zero. Unlike an upcall it attaches no thread of UCX to the JVM, and keeps no class of this
   * bundle alive.
   */
  static final long RAISE_FLAG = LIBRARY.findOrThrow("time").address();

  private static final CFunction.Table LIBC = new CFunction.Table();
  private static final CFunction SETENV = LIBC.add("setenv", INT, POINTER, POINTER, INT);
  private static final CFunction GETRLIMIT = LIBC.add("getrlimit", INT, INT, POINTER);
  private static final CFunction POLL = LIBC.add("poll", INT, POINTER, SIZE, INT);
  private static final CFunction FMEMOPEN = LIBC.add("fmemopen", POINTER, POINTER, SIZE, POINTER);
  private static final CFunction FCLOSE = LIBC.add("fclose", INT, POINTER);
  private static final MemorySegment[] ADDRESSES = LIBC.findIn(LIBRARY);

  private static final StructLayout RLIMIT =
      MemoryLayout.structLayout(UINT64.withName("rlim_cur"), UINT64.withName("rlim_max"))
          .withName("struct rlimit");
  private static final StructLayout POLLFD =
      MemoryLayout.structLayout(
              INT.withName("fd"), JAVA_SHORT.withName("events"), JAVA_SHORT.withName("revents"))
          .withName("struct pollfd");
  private static final int RLIMIT_MEMLOCK = 8;
  private static final short POLLIN = 1;

  private static final long PRINTED_BYTES = 64 * 1024;

  private UcxLibc() {}

  static void setenv(String name, String value, boolean overwrite) {
    try (Arena arena = Arena.ofConfined()) {
      long key = arena.allocateFrom(name).address();
      long text = arena.allocateFrom(value).address();
      if ((int) SETENV.handle().invokeExact(at(SETENV), key, text, overwrite ? 1 : 0) != 0) {
        throw new ShmemException("no memory is left to set " + name + " for UCX");
      }
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  /** Returns how many bytes this process may pin, or a negative number for no limit. */
  static long lockedMemoryLimit() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment limits = arena.allocate(RLIMIT);
      int _ = (int) GETRLIMIT.handle().invokeExact(at(GETRLIMIT), RLIMIT_MEMLOCK, limits.address());
      return limits.get(JAVA_LONG, RLIMIT.byteOffset(groupElement("rlim_cur")));
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  /** Returns a {@code struct pollfd} that waits for a descriptor to be readable. */
  static MemorySegment pollfd(Arena arena, int descriptor) {
    MemorySegment pollfd = arena.allocate(POLLFD);
    pollfd.set(JAVA_INT, POLLFD.byteOffset(groupElement("fd")), descriptor);
    pollfd.set(JAVA_SHORT, POLLFD.byteOffset(groupElement("events")), POLLIN);
    return pollfd;
  }

  /** Sleeps until the descriptor is ready, a signal comes, or the time is over. */
  static void poll(MemorySegment pollfd, int millis) {
    try {
      int _ = (int) POLL.handle().invokeExact(at(POLL), pollfd.address(), 1L, millis);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  /** Returns the first 64 KiB that a function prints to the {@code FILE *} that it is given. */
  static String printed(LongConsumer printer) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment text = arena.allocate(PRINTED_BYTES + 1);
      long mode = arena.allocateFrom("w").address();
      long stream =
          (long) FMEMOPEN.handle().invokeExact(at(FMEMOPEN), text.address(), PRINTED_BYTES, mode);
      if (stream != 0) {
        printer.accept(stream);
        int _ = (int) FCLOSE.handle().invokeExact(at(FCLOSE), stream);
      }
      return text.getString(0);
    } catch (Throwable t) {
      throw unchecked(t);
    }
  }

  private static MemorySegment at(CFunction function) {
    return ADDRESSES[function.index()];
  }
}
