package io.jshmem.spi.support;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Checks the segments that a program passes in, before a call has had any effect. */
public final class Buffers {
  /** Never started, and so never the owner of a segment. */
  private static final Thread OTHER_THREAD =
      Thread.ofVirtual().inheritInheritableThreadLocals(false).unstarted(() -> {});

  /** The JDK tells a shared arena from an automatic one only by the class of its scope. */
  @SuppressWarnings("MustBeClosedChecker") // It holds no memory.
  private static final Class<?> SHARED_SCOPE = Arena.ofShared().scope().getClass();

  private Buffers() {}

  /** Returns the segment, if it is alive and the calling thread may read it. */
  public static MemorySegment requireReadable(MemorySegment segment) {
    if (!segment.scope().isAlive()) {
      throw new IllegalStateException("the segment's arena is closed, or its array was freed");
    }
    if (!segment.isAccessibleBy(Thread.currentThread())) {
      throw new IllegalArgumentException("the segment is confined to another thread");
    }
    return segment;
  }

  /** Returns whether only one thread may use the segment. */
  public static boolean isConfined(MemorySegment segment) {
    return !segment.isAccessibleBy(OTHER_THREAD);
  }

  /** Returns whether the segment's arena can be closed. */
  public static boolean isCloseable(MemorySegment segment) {
    return segment.scope().getClass() == SHARED_SCOPE || isConfined(segment);
  }

  /**
   * Returns where a segment starts in a native region, or -1 if it does not lie wholly inside. The
   * JDK's {@code asOverlappingSlice} is no help, as its result is too long in JDK 25.
   */
  public static long offsetIn(MemorySegment region, MemorySegment segment) {
    long offset = segment.address() - region.address();
    return segment.isNative() && offset >= 0 && offset <= region.byteSize() - segment.byteSize()
        ? offset
        : -1;
  }

  /**
   * Returns a native segment in a form that any thread may use. If it is confined, the result is
   * unchecked, so it is safe only while the calling thread is blocked and cannot close the arena.
   */
  @SuppressWarnings("restricted")
  public static MemorySegment shareWhileBlocked(MemorySegment segment) {
    return isConfined(requireReadable(segment))
        ? segment.reinterpret(Arena.global(), null)
        : segment;
  }

  /** Returns the segment, if it is alive and the calling thread may write it. */
  public static MemorySegment requireWritable(MemorySegment segment) {
    if (segment.isReadOnly()) {
      throw new IllegalArgumentException("the segment to be written is read-only");
    }
    return requireReadable(segment);
  }

  /**
   * Refuses a confined segment, which the thread that finishes a non-blocking call could not touch.
   */
  public static MemorySegment requireShared(MemorySegment segment) {
    if (isConfined(segment)) {
      throw new IllegalArgumentException(
          "a non-blocking call cannot take a segment that is confined to a thread; use Arena.ofAuto() or Arena.ofShared()");
    }
    return segment;
  }
}
