package io.jshmem.runtime.wait;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.runtime.memory.Linux;
import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.spi.support.Words;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * The words through which other processes wake a PE. A waiter arms the doorbell and then checks its
 * condition once more; a signaller writes and then reads the doorbell. Both have a full fence in
 * between, so at least one sees the other. An unarmed doorbell costs the signaller only a read.
 */
public final class Doorbell {
  private static final VarHandle INT = JAVA_INT.varHandle();

  private static final long ARMED = RegionLayout.DOORBELL;
  private static final long RINGS = RegionLayout.DOORBELL + 4;
  private static final long HAS_FUTEX = RegionLayout.DOORBELL + 8;

  private static final long POLL_NANOS = 5_000_000;

  private final MemorySegment region;
  private final MemorySegment timespec = Arena.ofAuto().allocate(JAVA_LONG, 2);

  /** Creates the listener's end, on its own region. */
  public Doorbell(MemorySegment region) {
    this.region = region;
  }

  /** Wakes a region's PE if it has armed its doorbell. */
  public static void ring(MemorySegment region) {
    VarHandle.fullFence();
    if ((int) INT.getVolatile(Words.exact(region), ARMED) != 0) {
      ringArmed(region);
    }
  }

  /** Wakes a region's listener, armed or not. */
  public static void requestProgress(MemorySegment region) {
    INT.getAndAdd(region, RINGS, 1);
    if ((int) INT.getVolatile(region, HAS_FUTEX) != 0) {
      Linux.futexWake(region.address() + RINGS);
    }
  }

  private static void ringArmed(MemorySegment region) {
    if ((int) INT.getAndSet(region, ARMED, 0) != 0) {
      requestProgress(region);
    }
  }

  /**
   * Arms the doorbell. Returns true if it was unarmed: the caller must poll again before it parks.
   */
  public boolean arm() {
    boolean armedNow = (int) INT.getVolatile(region, ARMED) == 0;
    if (armedNow) {
      INT.setVolatile(region, ARMED, 1);
      VarHandle.fullFence();
    }
    return armedNow;
  }

  /** Returns a number that changes with every ring. */
  public int rings() {
    return (int) INT.getVolatile(region, RINGS);
  }

  /** Switches the listener from polling to a futex, where there is one. */
  void useFutex() {
    if (Linux.isAvailable() && (int) INT.getVolatile(region, HAS_FUTEX) == 0) {
      Linux.futexWake(region.address() + RINGS); // Links it before any peer relies on it.
      INT.setVolatile(region, HAS_FUTEX, 1);
    }
  }

  /** Sleeps for under a second, unless it has rung since {@code rings} was read. For one thread. */
  void listen(int rings, long nanos) {
    if ((int) INT.getVolatile(region, HAS_FUTEX) != 0) {
      timespec.setAtIndex(JAVA_LONG, 1, nanos);
      Linux.futexWait(region.address() + RINGS, rings, timespec);
    } else if (rings() == rings) {
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  void requestProgress() {
    requestProgress(region);
  }
}
