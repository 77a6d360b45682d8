package io.jshmem.runtime.memory;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.ShmemException;
import io.jshmem.spi.support.Buffers;
import io.jshmem.spi.support.Words;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Objects;

/**
 * Copies to and from a region. Large copies use the C library, which writes whole cache lines
 * without fetching them first. A program's mapped file is never copied that way: if the file were
 * truncated, the JVM would crash.
 */
public final class BulkCopy {
  private static final long LARGE_BYTES = 32 * 1024;

  /** The garbage collector must wait for each call, so one call copies at most this much. */
  private static final long STEP_BYTES = 4 << 20;

  /** Linking takes tens of milliseconds, which only a program that copies this much gets back. */
  private static final long BYTES_BEFORE_LINKING = 64 << 20;

  /** Only a hint, so a lost write does no harm. */
  private static long largeBytes;

  private static final class Linked {
    static final MethodHandle MEMMOVE =
        Linux.link(
            "memmove",
            FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_LONG),
            Linker.Option.critical(true));
  }

  private BulkCopy() {}

  public static void put(
      MemorySegment source, long from, MemorySegment region, long offset, long bytes) {
    if (bytes < LARGE_BYTES || source.isMapped() || !isWorthLinking(bytes)) {
      MemorySegment.copy(source, from, Words.exact(region), offset, bytes);
    } else {
      move(source, from, region, offset, bytes);
    }
  }

  public static void get(
      MemorySegment region, long offset, MemorySegment into, long to, long bytes) {
    if (bytes < LARGE_BYTES || into.isMapped() || !isWorthLinking(bytes)) {
      MemorySegment.copy(Words.exact(region), offset, into, to, bytes);
    } else {
      move(region, offset, Buffers.requireWritable(into), to, bytes);
    }
  }

  private static boolean isWorthLinking(long bytes) {
    if (largeBytes < BYTES_BEFORE_LINKING) {
      largeBytes += Math.min(bytes, BYTES_BEFORE_LINKING);
    }
    return largeBytes >= BYTES_BEFORE_LINKING;
  }

  private static void move(
      MemorySegment source, long from, MemorySegment into, long to, long bytes) {
    Objects.checkFromIndexSize(from, bytes, source.byteSize());
    Objects.checkFromIndexSize(to, bytes, into.byteSize());
    // If the ranges overlap, a step must not overwrite what the next step reads.
    boolean backwards = into.address() + to > source.address() + from;
    try {
      for (long done = 0; done < bytes; done += STEP_BYTES) {
        long step = Math.min(STEP_BYTES, bytes - done);
        long at = backwards ? bytes - done - step : done;
        Linked.MEMMOVE.invokeExact(tail(into, to + at), tail(source, from + at), step);
      }
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new ShmemException("memmove could not be called", e);
    }
  }

  private static MemorySegment tail(MemorySegment segment, long offset) {
    return offset == 0 ? segment : segment.asSlice(offset);
  }
}
